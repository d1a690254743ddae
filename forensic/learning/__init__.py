"""Make models. The only package that imports the learners."""
