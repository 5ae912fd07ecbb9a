// The vendor's BLAS library, through a plugin's table.
#pragma once

#include "array/blas/product.hpp"

#include <gpuarray/backend_blas.h>

namespace ga::array::blas {

/// Whether BLAS can describe the strides: one is 1, the other no less than a row or column, and
/// none is negative.
bool is_blas_matrix(const Array &array);

class Vendor : public ContextPart {
public:
  explicit Vendor(Context &context);

  /// Loads the library, if the plugin has one.
  void open();
  void close() noexcept;

  /// Queues a product with no empty or overlapping operand, if a routine takes it as it lies.
  bool try_queue(const Product &product);
  /// Whether gemm would take `count` products of this shape and type, if they had no gaps.
  bool takes_packed(const Product &product, size_t count) const;

  /// The call for lists of products like `model`, if the library takes them. The `offset` of each
  /// of its operands is the index in model.operands() of the one that belongs there.
  std::optional<ga_blas_call> list_call(const Product &model, size_t count, size_t alignment) const;
  void queue(const ga_blas_call &call, std::span<const Access> accesses);

private:
  struct Session;
  std::shared_ptr<Session> session();
  bool takes(const ga_blas_call &call) const { return table_ && table_->takes(&call); }

  Context &context_;
  const ga_blas_table *table_ = nullptr;
  std::mutex mutex_;
  std::shared_ptr<Session> session_;
};

} // namespace ga::array::blas
