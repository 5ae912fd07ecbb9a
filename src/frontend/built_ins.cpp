#include "frontend/built_ins.hpp"

#include "backends/header_lists.hpp"
#include "frontend/headers.hpp"

#include <fmt/format.h>

#include <set>

namespace ga::frontend {
namespace {

/// Parsing all that is built in would take several times as long as a small kernel does. So each
/// of these parts comes only with a source that has a word beginning or ending as it lists.
constexpr std::pair<std::string_view, std::string_view> built_in_parts[] = {
    {"vectors", "make_* char* uchar* short* ushort* int* uint* long* ulong* float* double*"},
    {"extremes", "abs labs llabs llmax llmin max min ullmax ullmin umax umin"},
    {"fast_math",
     "fdividef rsqrt* __cosf __exp* __fdividef __log* __powf __saturatef __sin* __tan*"},
    {"math_functions",
     "fdim* fma fmaf frexp* ilogb* isfinite isinf isnan ldexp* llr* lrint* lround* modf* nan nanf "
     "nearbyint* pow powf remquo* scalb* signbit sincos* __finite* __is* __signbit*"},
    {"special_math", "cospi* cyl_* erfcinv* erfcx* erfinv* j0( j0f j1( j1f jn( jnf norm( norm3d* "
                     "norm4d* normcdf* normf rcbrt* rhypot* rnorm* sincospi* sinpi* y0( y0f y1( "
                     "y1f yn( ynf"},
    {"rounding",
     "__dadd* __ddiv* __dmul* __double2f* __double2i* __double2ll* __double2u* __drcp* __dsqrt* "
     "__dsub* __fadd* __fdiv_* __float2i* __float2l* __float2u* __fm* __fr* __fs*"},
    {"small_functions",
     "*_rd *_ru *_rz *int_rn *ll_rn *short_rn __h2* __habs* __hadd* __hb* __hc* __hd* __he* __hf* "
     "__hg* "
     "__his* __hl* __hm* __hn* __hs* __int2* __ll2* __short2* __uint2* __ull2* __ushort2* h2* "
     "hceil hcos hexp* hfloor hlog* hrcp hrint hrsqrt hsin hsqrt htanh* htrunc"},
    {"bits", "__brev* __byte_perm __clz* __double* __ffs* __float_as* __fns __funnel* __hadd "
             "__hilo* __int_as* __longlong_as* __mul* __popc* __rhadd __sad __u*"},
    {"packed_integers", "__dp* __va* __vc* __vh* __vi* __vm* __vn* __vs*"},
    {"warp", "*_sync __activemask __syncwarp"},
    {"atomics", "atomic*"},
    {"runtime", "cuda* surf* tex1* tex2* tex3* texC* texture*"}};

/// The functions of math_functions.h that can be had one by one, after the macro that makes each.
constexpr std::pair<std::string_view, std::string_view> plain_functions[] = {
    {"__GA_FORWARD1({}, __ga_)", "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp "
                                 "exp10 exp2 expm1 lgamma log log10 "
                                 "log1p log2 logb sin sinh tan tanh tgamma"},
    {"__GA_FORWARD2({}, __ga_)", "atan2 fmod hypot nextafter remainder"},
    {"__GA_FORWARD1({}, __builtin_)", "ceil fabs floor rint round sqrt trunc"},
    {"__GA_FORWARD2({}, __builtin_)", "copysign fmax fmin"}};

/// Each name in the texts, and again with its parenthesis where it is called.
std::set<std::string_view> words_in(const std::vector<std::string_view> &texts) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  std::set<std::string_view> words;
  for (const std::string_view text : texts)
    for (auto end = text.begin(); end != text.end();) {
      const auto start = std::find_if(end, text.end(), is_letter);
      end = std::find_if_not(start, text.end(), is_letter);
      words.emplace(start, end);
      if (end != text.end() && *end == '(') words.emplace(start, end + 1);
    }
  // Those are no vectors.
  for (const char *scalar : {"char", "short", "int", "long", "float", "double"})
    for (const char *after : {"", "("}) words.erase(std::string(scalar) + after);
  return words;
}

bool has_word(const std::set<std::string_view> &words, std::string_view pattern) {
  if (pattern.starts_with('*'))
    return std::ranges::any_of(words, [&](auto word) { return word.ends_with(pattern.substr(1)); });
  if (!pattern.ends_with('*')) return words.contains(pattern);
  pattern.remove_suffix(1);
  const auto next = words.lower_bound(pattern);
  return next != words.end() && next->starts_with(pattern);
}

std::string plain_functions_among(const std::set<std::string_view> &words) {
  std::string text;
  for (const auto &[macro, names] : plain_functions)
    for (const std::string_view name : plugin::names_in(names))
      if (words.contains(name) || words.contains(std::string(name) + 'f'))
        text += fmt::format(fmt::runtime(macro), name) + '\n';
  return text;
}

} // namespace

std::string built_ins_for(std::vector<std::string_view> texts, bool all) {
  const std::set<std::string_view> words = words_in(texts);
  const auto is_used = [&](std::string_view pattern) { return has_word(words, pattern); };
  std::string start = "#include <gpuarray/cuda.h>\n";
  for (const auto &[part, patterns] : built_in_parts)
    if (all || std::ranges::any_of(plugin::names_in(patterns), is_used))
      start += fmt::format("#include <gpuarray/{}.h>\n", part);
  const std::string functions = plain_functions_among(words);
  texts.emplace_back(start);
  if (functions.empty()) return start;
  if (headers_of(texts).contains("gpuarray/math_functions.h"))
    return start + "#include <gpuarray/math_functions.h>\n";
  return start + "#include <gpuarray/math_overloads.h>\n__GA_BEGIN\n" + functions + "__GA_END\n";
}

} // namespace ga::frontend
