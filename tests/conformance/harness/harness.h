/** @file All that a file of tests needs. */
#pragma once

#include "checks.h"
#include "child.h"
#include "faulty.h"
#include "files.h"
#include "fixtures.h"
#include "heap.h"
#include "lifetime.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
