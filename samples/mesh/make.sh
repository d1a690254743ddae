#!/bin/sh
# Simulates the two mesh samples. Needs g++ and ns-3 3.37 (Debian: libns3-dev).
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

g++ -std=c++17 -O1 "$here/scenario.cc" -o scenario -lns3-aodv -lns3-olsr -lns3-wifi -lns3-internet \
    -lns3-traffic-control -lns3-applications -lns3-mobility -lns3-propagation -lns3-network -lns3-core

sample() {
    ./scenario --out="$1" --seed="$2" --events="$3" --nodes=25 --seconds=120 --monitors=1 --snaplen=160
    gzip -9 --no-name <"$1.mon0.pcap" >"$here/$1.pcap.gz"
    grep '"kind"' "$1.truth.json"
}

sample gray-hole 7 drop:p=0.4,start=45
sample hello-flood 8 hello:interval=0.1,start=40,stop=80
