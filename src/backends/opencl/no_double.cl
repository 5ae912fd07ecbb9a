/* Precedes each source on a device without doubles, whose compiler might take them for floats. */
#define GA_NO_DOUBLE 1
#define __GA_REFUSE _Pragma("GCC error \"this device does not support double precision\"")
#undef cl_khr_fp64
#define double __GA_REFUSE float
#define double2 __GA_REFUSE float2
#define double3 __GA_REFUSE float3
#define double4 __GA_REFUSE float4
#define double8 __GA_REFUSE float8
#define double16 __GA_REFUSE float16
#line 1
