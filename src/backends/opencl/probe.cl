/*
 * Appended to a source, to learn what a typedef or a struct is: the driver reports only its name.
 * A number is read back as the work-group size that an empty kernel requires, so nothing runs.
 */
#define __GA_TELL(name, byte)                                                                      \
  __kernel __attribute__((reqd_work_group_size((byte) + 1, 1, 1))) void name(void) {}
#define __GA_TELL_LAYOUT(name, type)                                                               \
  __GA_TELL(name##_size_low, sizeof(type) > 0xffff ? 0xff : sizeof(type) % 256)                    \
  __GA_TELL(name##_size_high, sizeof(type) > 0xffff ? 0xff : sizeof(type) / 256)                   \
  __GA_TELL(name##_align, __alignof__(type) - 1)

/* Sources change their precision with such macros. */
#undef char
#undef short
#undef int
#undef long
#undef float
#undef double

struct ga_half;
