/* Saved on Windows. */
#pragma once
#include "factor.h"
#define SHIFT (FACTOR + 1)