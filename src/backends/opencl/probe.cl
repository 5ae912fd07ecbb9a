/*
 * Appended to a source, to learn what a typedef or a struct is: the driver reports only its name.
 * A number is read back as the work-group size that an empty kernel requires, so nothing runs.
 */
#define __GA_TELL(name, byte)                                                                      \
  __kernel __attribute__((reqd_work_group_size((byte) + 1, 1, 1))) void name(void) {}
#define __GA_TELL_TYPE(name, type, builtin)                                                        \
  __GA_TELL(name##_builtin, builtin)                                                               \
  __GA_TELL(name##_size_low, sizeof(type) % 256)                                                   \
  __GA_TELL(name##_size_high, sizeof(type) / 256 % 256)                                            \
  __GA_TELL(name##_align, __alignof__(type) - 1)
