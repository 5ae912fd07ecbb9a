#include "core/compile/binary.hpp"

#include "core/device/plugin_struct.hpp"
#include "core/error.hpp"
#include "core/rounding.hpp"
#include "core/types.hpp"

#include <algorithm>
#include <tuple>

namespace ga {
namespace {

/// In order. The members of a union share their bytes, so they say nothing of them.
std::vector<Field> without_overlaps(std::vector<Field> fields) {
  std::ranges::stable_sort(fields, {}, &Field::offset);
  std::vector<Field> kept;
  size_t end = 0;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field &field = fields[i];
    const bool meets_next =
        i + 1 < fields.size() && fields[i + 1].offset < field.offset + field.size;
    if (field.offset >= end && !meets_next) kept.push_back(field);
    end = std::max(end, field.offset + field.size);
  }
  return kept;
}

std::shared_ptr<const gpufield> linked(const std::vector<Field> &fields) {
  if (fields.empty()) return nullptr;
  const auto owner =
      std::make_shared<std::pair<std::vector<Field>, std::vector<gpufield>>>(fields, fields.size());
  auto &[own, list] = *owner;
  for (size_t i = 0; i < own.size(); ++i)
    list[i] = {sizeof(gpufield),    i + 1 < own.size() ? &list[i + 1] : nullptr,
               own[i].name.c_str(), own[i].offset,
               own[i].size,         own[i].typecode};
  return {owner, list.data()};
}

} // namespace

void Signature::lay_out() {
  packed_size = 0;
  split_count = static_cast<size_t>(std::ranges::count_if(params, &Param::is_split));
  listed_count = params.size() - (!params.empty() && params.back().is_local() ? 1 : 0);
  for (Param &param : params) {
    size_t align = param.align;
    param.host_size = param.size;
    if (param.is_pointer())
      param.host_size = align = sizeof(gpudata *);
    else if (param.flags & GA_PARAM_NARROWED)
      param.host_size = align = sizeof(double);
    else if (element_type(param.typecode) != param.typecode)
      // OpenCL pads a vector of three, and the caller need not.
      param.host_size = std::min(param.size, type_of(param.typecode).size);
    param.offset = round_up(packed_size, align);
    if (&param < params.data() + listed_count) packed_size = param.offset + param.host_size;
    param.fields = without_overlaps(std::move(param.fields));
    param.first_field = linked(param.fields);
  }
}

std::string Signature::describe(size_t index) const {
  const Param &param = params[index];
  return formatted("{}: argument {}{} is {}", name, index,
                   param.name.empty() ? "" : " (" + param.name + ")", param.type);
}

template <class Action>
void BinarySink::receive(void *self, Action action) noexcept {
  auto &sink = *static_cast<BinarySink *>(self);
  try {
    if (!sink.failure_) action(sink.binary_);
  } catch (...) {
    sink.failure_ = std::current_exception();
  }
}

BinarySink::BinarySink(Binary &binary) : binary_(binary) {
  sink_.struct_size = sizeof sink_;
  sink_.self = this;
  sink_.log = [](void *self, const char *text) {
    receive(self, [&](Binary &b) { b.log += text; });
  };
  sink_.image = [](void *self, const void *bytes, size_t size) {
    receive(self, [&](Binary &b) { b.image.assign(static_cast<const char *>(bytes), size); });
  };
  sink_.kernel = [](void *self, const ga_kernel_info *given) {
    receive(self, [&](Binary &b) {
      const ga_kernel_info kernel = from_plugin(given);
      Signature &signature = b.kernels.emplace_back();
      signature.name = kernel.name;
      signature.symbol = kernel.symbol;
      signature.merging = kernel.merging;
      signature.reach = kernel.reach;
      signature.unwritten = kernel.unwritten;
      signature.checks = kernel.checks;
      signature.traffic = kernel.traffic;
      if (kernel.problem) signature.problem = kernel.problem;
      std::copy_n(kernel.required_block, 3, signature.required_block.begin());
      if (kernel.attributes)
        signature.attributes = from_plugin(kernel.attributes, signature.attributes);
    });
  };
  sink_.param = [](void *self, const ga_param_info *given) {
    receive(self, [&](Binary &b) {
      const ga_param_info param = from_plugin(given);
      b.kernels.at(b.kernels.size() - 1)
          .params.push_back({param.name, param.type, param.size, std::max<size_t>(param.align, 1),
                             param.typecode, param.flags, param.struct_bytes});
    });
  };
  sink_.field = [](void *self, const gpufield *given) {
    receive(self, [&](Binary &b) {
      const gpufield field = from_plugin(given);
      std::vector<Param> &params = b.kernels.at(b.kernels.size() - 1).params;
      params.at(params.size() - 1)
          .fields.push_back({field.name, field.offset, field.size, field.typecode});
    });
  };
  sink_.text = [](void *self, const char *text) {
    receive(self, [&](Binary &b) { b.texts.emplace_back(text); });
  };
  sink_.variable = [](void *self, const char *name, const char *symbol) {
    receive(self, [&](Binary &b) { b.variables.push_back({name, symbol}); });
  };
}

void BinarySink::finish() {
  if (failure_) std::rethrow_exception(failure_);
  std::sort(binary_.kernels.begin(), binary_.kernels.end(),
            [](const Signature &a, const Signature &b) {
              return std::tie(a.name, a.symbol) < std::tie(b.name, b.symbol);
            });
  for (Signature &signature : binary_.kernels) signature.lay_out();
}

} // namespace ga
