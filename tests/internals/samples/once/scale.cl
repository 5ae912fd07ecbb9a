// The kernel of ../tuning-once.txt. No file in this folder may change.
#include "cluda.h"
#define FACTOR_FILE "factor.h"
#include FACTOR_FILE
#include "factor.h"

#if __has_include(<toolkit.h>) && !__has_include("absent.h")
#include <toolkit.h>
#endif
#ifdef NEVER
#include <absent.h>
#include_next <other.h>
static const char *every_token = R"x( a // b )x" "c /* d */ \" e" 'f' 1'000 1.5e-3f 0x1p+2 a::b->c;
#endif
#include "shift.h"

KERNEL void scale(ga_size n, GLOBAL_MEM float *x) {
  if (ga_global_id(0) < n) x[ga_global_id(0)] = FACTOR * x[ga_global_id(0)] + \
    SHIFT;
}
