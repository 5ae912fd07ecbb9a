// Arithmetic as a GPU does it, where C++ leaves the result open, and the math functions.
#pragma once

#include "frontend/host/code.hpp"

namespace ga::frontend::host {

/// No division traps, a conversion to an integer saturates, and a long shift loses every bit.
void define_arithmetic(Code &code, Value function);

bool is_math_function(std::string_view name);
/// A math function of vectors, or null if the C library has only the scalar one.
Value call_vector_math(Code &code, std::string_view name, const Values &arguments, bool has_avx2);
/// Tells LLVM's own vectoriser of those functions.
void offer_vector_math(Code &code, Value function, bool has_avx2);
/// Gives the scalar ones the C library's names.
void name_math_functions(LLVMModuleRef module);

/// Gives the calls that are left the vector forms too, whose last bits differ. A result then does
/// not depend on a kernel's form, which checks change.
void use_vector_math_throughout(Code &code, bool has_avx2);

} // namespace ga::frontend::host
