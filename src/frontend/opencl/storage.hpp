// A program's variables and tables. OpenCL C 1.2 has only constants outside its kernels, so any
// other variable is a buffer, which each kernel that uses it takes as a further argument.
#pragma once

#include "frontend/opencl/address.hpp"
#include "frontend/opencl/ir.hpp"
#include "frontend/opencl/names.hpp"

#include <map>

namespace ga::frontend::opencl {

/// An object as a flat array, of its own numbers if they are all alike.
struct Array {
  Array(Type type, size_t count, size_t align, const DataLayout &layout);

  /// Without a qualifier or a semicolon.
  std::string declaration(const std::string &name) const;

  Scalar element;
  size_t length;
  size_t align;
};

/// The variable's name in the source, without its scopes.
std::string short_name(Value global);

class Storage {
public:
  struct Buffer {
    std::string symbol;
    size_t size;
    std::string initial; ///< Zeros follow it.
  };

  /// `has_spaces` if the source said which pointers are to constant memory, as OpenCL C does.
  Storage(const DataLayout &layout, bool has_spaces) : layout_(layout), has_spaces_(has_spaces) {}

  /// Its address, if it is a constant that only this program's code can point to.
  std::optional<Address> table(Value global);
  /// Its index among the buffers.
  size_t buffer(Value global);
  /// The number by which a report of a failure names the text.
  size_t text(const std::string &text);

  const std::vector<std::string> &texts() const { return texts_; }
  const std::vector<Buffer> &buffers() const { return buffers_; }
  const std::string &table_definitions() const { return definitions_; }
  /// Those outside the kernels.
  Names &names() { return names_; }

private:
  const DataLayout &layout_;
  bool has_spaces_;
  Names names_;
  std::map<Value, Address> tables_;
  size_t table_bytes_ = 0;
  std::string definitions_;
  std::map<Value, size_t> indexes_;
  std::vector<Buffer> buffers_;
  std::vector<std::string> texts_;
};

} // namespace ga::frontend::opencl
