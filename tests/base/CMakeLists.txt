tuff_add_test(base SOURCES base.c LIBRARIES tuff_programs)
