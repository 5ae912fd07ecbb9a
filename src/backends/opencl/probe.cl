/*
 * Appended to a source, to learn what a typedef or a struct is: the driver reports only its name.
 * A number is read back as the work-group size that an empty kernel requires, so nothing runs.
 */
#define __GA_TELL(name, byte)                                                                      \
  __kernel __attribute__((reqd_work_group_size((byte) + 1, 1, 1))) void name(void) {}
#define __GA_TELL_WORD(name, word)                                                                 \
  __GA_TELL(name##_low, (word) > 0xffff ? 0xff : (word) % 256)                                     \
  __GA_TELL(name##_high, (word) > 0xffff ? 0xff : (word) / 256)
#define __GA_MEMBER(type, path) (((type *)0)->path)

/* Sources change their precision with such macros. */
#undef char
#undef short
#undef int
#undef long
#undef float
#undef double

struct ga_half;
