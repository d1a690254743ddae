from forensic.capture.wire cimport Int

cdef extern from *:
    """
    #include <string.h>
    #include <sys/mman.h>
    static void* remapped(void* old, size_t old_size, size_t size) {
    #ifdef MREMAP_MAYMOVE
        if (old) return mremap(old, old_size, size, MREMAP_MAYMOVE);
    #endif
        void* fresh = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
        if (old && fresh != MAP_FAILED) {
            memcpy(fresh, old, old_size);
            munmap(old, old_size);
        }
        return fresh;
    }
    """
    void* remapped(void* old, size_t old_size, size_t size) noexcept nogil

# All zeros is none yet.
ctypedef struct Pages:
    unsigned char* data
    Int size

cdef void reserve(Pages* pages, Int size) noexcept nogil
cdef void unmap(Pages* pages) noexcept nogil
