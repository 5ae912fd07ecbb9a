// A kernel's call for the usual arguments, on Python's stable ABI. It is quick_call.py's function,
// compiled: whatever it does not take, every mistake included, it hands to that function.
#include <Python.h>

#include "array_calls.hpp"
#include "dlpack.h"

#include <gpuarray/error.h>
#include <gpuarray/launch.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace {

struct Release {
  void operator()(PyObject *object) const { Py_DECREF(object); }
};
/// Null after a failure, whose error is dropped when the call is handed on.
using Owned = std::unique_ptr<PyObject, Release>;

struct Names {
  std::array<PyObject *, 5> keywords;
  PyObject *producer, *order_address;
} names;
enum Keyword : size_t { n, grid, block, shared, stream };

using Submit = int (*)(const gpucall *);

/// A quick_call.Slot.
struct Slot {
  int typecode; ///< GA_BUFFER for a pointer, and GA_OPAQUE for what `packer` gives.
  Py_ssize_t offset;
  Py_ssize_t size;
  PyObject *packer;
  PyObject *dtype; ///< None for any.
  int code;        ///< The same type in DLPack's numbers.
  int bits;
  Py_ssize_t alignment;
  int writeable;
  PyObject *suited; ///< A set of further types.
  int is_view;
  int element_typecode; ///< Of `dtype`, or GA_OPAQUE.
};

/// The fields of a producers.Producer.
enum ProducerField : size_t {
  address_of,
  stream_of,
  exchange,
  always_writeable,
  is_negated,
  is_conjugated
};
constexpr std::array producer_field_names{"address",          "stream",     "exchange",
                                          "always_writeable", "is_negated", "is_conjugated"};

/// Reads one of a type's __slots__ without looking its name up.
class Member {
public:
  bool find(PyObject *type, const char *name) {
    const Owned descriptor(PyObject_GetAttrString(type, name));
    if (!descriptor) return false;
    descriptor_ = descriptor.get();
    get_ = reinterpret_cast<descrgetfunc>(PyType_GetSlot(Py_TYPE(descriptor_), Py_tp_descr_get));
    if (!get_) PyErr_Format(PyExc_TypeError, "%s is not a slot", name);
    return get_ != nullptr;
  }
  Owned of(PyObject *object) const { return Owned(get_(descriptor_, object, nullptr)); }

private:
  PyObject *descriptor_ = nullptr; ///< The type keeps it alive.
  descrgetfunc get_ = nullptr;
};

/// A quick_call.Plan, which keeps these objects alive.
struct Plan {
  Submit submit;
  GpuKernel *kernel;
  Py_ssize_t packed_size;
  int device_type;
  int device_id;
  int has_addresses;
  PyObject *array_type;
  Member ready, owner, buffer, dtype, handle;
  PyObject *addressof;
  PyObject *integers;
  PyObject *reals;
  int follows_producers;
  PyObject *producers;
  std::array<int, producer_field_names.size()> producer_fields; ///< Their places in the tuple.
  PyObject *streams;
  PyObject *tracers; ///< While a function is traced, `next` sees to each call.
  PyObject *error;
  PyObject *next;
  std::vector<Slot> slots;
};

constexpr Py_ssize_t most_packed = 4096;

bool is_in(PyObject *value, PyObject *types) {
  return PySet_Contains(types, reinterpret_cast<PyObject *>(Py_TYPE(value))) == 1;
}

/// Zero if it is none.
size_t address_in(const Owned &number) {
  const size_t value = number ? PyLong_AsSize_t(number.get()) : 0;
  return value == SIZE_MAX ? 0 : value;
}

bool read_size(PyObject *value, size_t &size) {
  return PyLong_CheckExact(value) && (size = PyLong_AsSize_t(value)) != SIZE_MAX;
}

/// A number, or a tuple of up to three. `nd` grows to hold it.
bool read_extent(PyObject *value, size_t least, size_t (&sizes)[3], unsigned &nd) {
  sizes[1] = sizes[2] = 1;
  if (!PyTuple_CheckExact(value)) return read_size(value, sizes[0]) && sizes[0] >= least;
  const Py_ssize_t count = PyTuple_Size(value);
  if (count < 1 || count > 3) return false;
  for (Py_ssize_t d = 0; d < count; ++d)
    if (!read_size(PyTuple_GetItem(value, d), sizes[d]) || sizes[d] < least) return false;
  nd = std::max(nd, static_cast<unsigned>(count));
  return true;
}

bool is_dense(const DLTensor &tensor) {
  int64_t step = 1;
  for (int32_t axis = tensor.ndim - 1; tensor.strides && axis >= 0; --axis) {
    if (tensor.shape[axis] != 1 && tensor.strides[axis] != step) return false;
    step *= tensor.shape[axis];
  }
  return true;
}

/// Another library's tensor, as a view takes it.
struct ForeignArray {
  static constexpr int32_t most_axes = 8;

  GpuArray array;
  size_t shape[most_axes];
  ssize_t strides[most_axes];

  bool take(const DLTensor &tensor, int typecode) {
    if (tensor.ndim < 0 || tensor.ndim > most_axes) return false;
    array = {static_cast<gpudata *>(tensor.data), shape,        strides, tensor.byte_offset,
             static_cast<unsigned>(tensor.ndim),  GA_WRITEABLE, typecode};
    uint64_t step = 1;
    for (int32_t axis = tensor.ndim - 1; axis >= 0; --axis) {
      if (tensor.strides) step = static_cast<uint64_t>(tensor.strides[axis]);
      shape[axis] = static_cast<size_t>(tensor.shape[axis]);
      strides[axis] = static_cast<ssize_t>(step * (tensor.bits / 8U));
      step *= shape[axis];
    }
    return true;
  }
};

/// One launch. Each step gives false for what it does not take.
class Call {
public:
  explicit Call(const Plan &plan) : plan_(plan) {
    bytes_.call = {sizeof(gpucall), plan.kernel, nullptr,
                   sizeof(gpulaunch) + static_cast<size_t>(plan.packed_size), 0};
    bytes_.launch = {};
    bytes_.launch.struct_size = sizeof(gpulaunch);
    bytes_.launch.nd = 1;
  }

  bool read(PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    if (static_cast<size_t>(count) != plan_.slots.size() || !keywords ||
        !read_keywords(args + count, keywords) || !read_shape())
      return false;
    for (size_t i = 0; i < plan_.slots.size(); ++i)
      if (!read_argument(i, args[i])) return false;
    return read_stream();
  }

  bool has_natives() const { return bytes_.call.natives != 0; }

  const gpucall *packed() const { return &bytes_.call; }

private:
  bool read_keywords(PyObject *const *values, PyObject *keywords) {
    for (Py_ssize_t i = PyTuple_Size(keywords) - 1; i >= 0; --i) {
      PyObject *keyword = PyTuple_GetItem(keywords, i);
      size_t k = 0;
      while (k < given_.size() && names.keywords[k] != keyword) ++k;
      if (k == given_.size()) return false;
      if (values[i] != Py_None || k == shared) given_[k] = values[i];
    }
    return true;
  }

  bool read_shape() {
    gpulaunch &launch = bytes_.launch;
    if (given_[shared] && !read_size(given_[shared], launch.shared)) return false;
    if (given_[grid] && !read_extent(given_[grid], 1, launch.grid, launch.nd)) return false;
    if (given_[block] && !read_extent(given_[block], 1, launch.block, launch.nd)) return false;
    if (given_[grid] && given_[block]) return true;
    launch.flags = GA_LAUNCH_SCHEDULE;
    return given_[n] && read_extent(given_[n], 0, launch.n, launch.nd);
  }

  bool read_argument(size_t index, PyObject *value) {
    const Slot &slot = plan_.slots[index];
    switch (slot.typecode) {
    case GA_BUFFER:
      return reinterpret_cast<PyObject *>(Py_TYPE(value)) == plan_.array_type
                 ? read_array(slot, value)
                 : read_foreign(index, value);
    case GA_BOOL: return PyBool_Check(value) && put(slot, value == Py_True);
    case GA_BYTE: return read_integer<int8_t>(slot, value);
    case GA_UBYTE: return read_integer<uint8_t>(slot, value);
    case GA_SHORT: return read_integer<int16_t>(slot, value);
    case GA_USHORT: return read_integer<uint16_t>(slot, value);
    case GA_INT: return read_integer<int32_t>(slot, value);
    case GA_UINT: return read_integer<uint32_t>(slot, value);
    case GA_LONG: return read_integer<int64_t>(slot, value);
    case GA_ULONG: return read_integer<uint64_t>(slot, value);
    case GA_FLOAT: return read_real<float>(slot, value);
    case GA_DOUBLE: return read_real<double>(slot, value);
    default: return read_packed(slot, value);
    }
  }

  template <class Value>
  bool put(const Slot &slot, Value value) {
    std::memcpy(bytes_.packed + slot.offset, &value, sizeof value);
    return true;
  }

  template <class Integer>
  bool read_integer(const Slot &slot, PyObject *value) {
    if (!PyLong_CheckExact(value) && !is_in(value, plan_.integers)) return false;
    int overflows = 0;
    const long long number = PyLong_AsLongLongAndOverflow(value, &overflows);
    if (overflows != 0) return read_packed(slot, value);
    return std::in_range<Integer>(number) && put(slot, static_cast<Integer>(number));
  }

  template <class Real>
  bool read_real(const Slot &slot, PyObject *value) {
    if (!PyFloat_CheckExact(value) && !is_in(value, plan_.reals)) return false;
    const double number = PyFloat_AsDouble(value);
    if (number == -1 && PyErr_Occurred()) return false;
    if (std::isfinite(number) && std::abs(number) > std::numeric_limits<Real>::max()) return false;
    return put(slot, static_cast<Real>(number));
  }

  [[gnu::noinline]] bool read_packed(const Slot &slot, PyObject *value) {
    const Owned bytes(PyObject_CallFunctionObjArgs(slot.packer, value, nullptr));
    if (!bytes || PyBytes_Size(bytes.get()) != slot.size) return false;
    std::memcpy(bytes_.packed + slot.offset, PyBytes_AsString(bytes.get()),
                static_cast<size_t>(slot.size));
    return true;
  }

  bool read_array(const Slot &slot, PyObject *array) {
    const Owned ready = (slot.is_view ? plan_.dtype : plan_.ready).of(array);
    if (!ready || ready.get() == Py_None) return false;
    if (ready.get() != slot.dtype && slot.dtype != Py_None &&
        PySet_Contains(slot.suited, ready.get()) != 1)
      return false;
    const Owned owner = plan_.owner.of(array);
    if (!owner) return false;
    if (owner.get() != Py_None && follows_producer()) {
      const Owned producer(PyObject_GetAttr(owner.get(), names.producer));
      if (!producer || (producer.get() != Py_None && !work_with(producer.get()))) return false;
    }
    const size_t buffer = address_in(slot.is_view ? struct_of(array) : plan_.buffer.of(array));
    return buffer != 0 && put(slot, buffer);
  }

  Owned struct_of(PyObject *array) const {
    const Owned handle = plan_.handle.of(array);
    if (!handle) return nullptr;
    return Owned(PyObject_CallFunctionObjArgs(plan_.addressof, handle.get(), nullptr));
  }

  [[gnu::noinline]] bool read_foreign(size_t index, PyObject *tensor) {
    const Slot &slot = plan_.slots[index];
    if (tensor == Py_None) return !slot.is_view && put(slot, UINTPTR_MAX); // GA_NULL_BUFFER
    PyObject *producer =
        PyDict_GetItem(plan_.producers, reinterpret_cast<PyObject *>(Py_TYPE(tensor)));
    if (index >= 64 || !follows_producer() || !producer || producer == Py_None ||
        !work_with(producer) || (slot.is_view && !table_))
      return false;
    const size_t address = table_ ? exchanged(slot, tensor)
                                  : address_in(Owned(PyObject_CallFunctionObjArgs(
                                        field(address_of), tensor, slot.dtype,
                                        slot.writeable ? Py_True : Py_False, nullptr)));
    bytes_.call.natives |= uint64_t{1} << index;
    // The library checks a view's alignment.
    return address != 0 && (slot.is_view || address % static_cast<size_t>(slot.alignment) == 0) &&
           put(slot, address);
  }

  bool follows_producer() const { return plan_.follows_producers && !given_[stream]; }

  /// A launch has one stream, and so takes the arrays of one library.
  bool work_with(PyObject *producer) {
    if (producer_) return producer == producer_.get();
    Py_INCREF(producer);
    producer_.reset(producer);
    table_ = static_cast<const DLPackExchangeAPI *>(PyLong_AsVoidPtr(field(exchange)));
    return true;
  }

  PyObject *field(ProducerField which) const {
    return PyTuple_GetItem(producer_.get(), plan_.producer_fields[which]);
  }

  bool has_flag(ProducerField which, PyObject *tensor) const {
    PyObject *ask = field(which);
    return ask != Py_None &&
           Owned(PyObject_CallFunctionObjArgs(ask, tensor, nullptr)).get() != Py_False;
  }

  size_t exchanged(const Slot &slot, PyObject *tensor) {
    if (has_flag(is_negated, tensor)) return 0;
    // The quicker function does not say whether the memory may be written.
    if (table_->describe && (!slot.writeable || field(always_writeable) == Py_True)) {
      DLTensor described{};
      if (table_->describe(tensor, &described) != 0) return 0;
      const size_t address = address_if_plain(slot, described);
      return described.code == kDLComplex && has_flag(is_conjugated, tensor) ? 0 : address;
    }
    DLManagedTensorVersioned *lent = nullptr;
    if (has_flag(is_conjugated, tensor) || table_->lend(tensor, &lent) != 0) return 0;
    const uint64_t refused =
        DLPACK_FLAG_BITMASK_IS_COPIED | (slot.writeable ? DLPACK_FLAG_BITMASK_READ_ONLY : 0);
    const size_t address = lent->flags & refused ? 0 : address_if_plain(slot, lent->tensor);
    if (lent->deleter) lent->deleter(lent);
    return address;
  }

  size_t address_if_plain(const Slot &slot, const DLTensor &tensor) {
    const bool has_type = slot.dtype == Py_None || (tensor.code == slot.code &&
                                                    tensor.bits == slot.bits && tensor.lanes == 1);
    const bool is_here =
        tensor.device_type == plan_.device_type && tensor.device_id == plan_.device_id;
    if (!has_type || !is_here || !tensor.data) return 0;
    if (slot.is_view) {
      if (slot.element_typecode == GA_OPAQUE || view_count_ == views_.size()) return 0;
      ForeignArray &view = views_[view_count_++];
      return view.take(tensor, slot.element_typecode) ? reinterpret_cast<size_t>(&view.array) : 0;
    }
    // Only an address can be moved.
    if (!is_dense(tensor) || (tensor.byte_offset != 0 && !plan_.has_addresses)) return 0;
    return reinterpret_cast<size_t>(tensor.data) + tensor.byte_offset;
  }

  Owned producers_stream() const {
    if (!table_) return Owned(PyObject_CallNoArgs(field(stream_of)));
    void *native = nullptr;
    if (table_->current_stream(plan_.device_type, plan_.device_id, &native) != 0) return nullptr;
    return Owned(PyLong_FromVoidPtr(native));
  }

  bool read_stream() {
    PyObject *chosen = given_[stream];
    if (producer_) {
      const Owned native = producers_stream();
      chosen = native ? PyDict_GetItem(plan_.streams, native.get()) : nullptr;
      if (!chosen) return false;
    }
    if (!chosen) return true;
    // Another thread may drop it from the context's streams during the launch.
    Py_INCREF(chosen);
    stream_.reset(chosen);
    const size_t order = address_in(Owned(PyObject_GetAttr(chosen, names.order_address)));
    bytes_.call.order = reinterpret_cast<const gpuorder *>(order); // NOLINT(*-no-int-to-ptr)
    return order != 0;
  }

  const Plan &plan_;
  std::array<PyObject *, 5> given_{};
  Owned producer_;
  const DLPackExchangeAPI *table_ = nullptr;
  Owned stream_;
  size_t view_count_ = 0;
  std::array<ForeignArray, 16> views_;
  struct {
    gpucall call;
    gpulaunch launch;
    char packed[most_packed];
  } bytes_;
};

int without_the_gil(Submit submit, const gpucall *call) {
  PyThreadState *thread = PyEval_SaveThread();
  const int code = submit(call);
  PyEval_RestoreThread(thread);
  return code;
}

/// None, or raises the exception that `error` makes of the code.
PyObject *outcome(int code, PyObject *error) {
  // The Py_RETURN_NONE of newer headers takes no reference, which an older Python needs.
  if (code == GA_NO_ERROR) return Py_NewRef(Py_None);
  if (const Owned raised{PyObject_CallFunction(error, "i", code)})
    PyErr_SetObject(reinterpret_cast<PyObject *>(Py_TYPE(raised.get())), raised.get());
  return nullptr;
}

[[gnu::cold, gnu::noinline]] PyObject *hand_on(PyObject *next, PyObject *const *args,
                                               Py_ssize_t count, PyObject *keywords) {
  if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return nullptr;
  PyErr_Clear();
  const Owned positional(PyTuple_New(count));
  const Owned named(PyDict_New());
  if (!positional || !named) return nullptr;
  for (Py_ssize_t i = 0; i < count; ++i) {
    Py_INCREF(args[i]);
    PyTuple_SetItem(positional.get(), i, args[i]);
  }
  for (Py_ssize_t i = 0; keywords && i < PyTuple_Size(keywords); ++i)
    if (PyDict_SetItem(named.get(), PyTuple_GetItem(keywords, i), args[count + i]) != 0)
      return nullptr;
  return PyObject_Call(next, positional.get(), named.get());
}

/// `self` is a capsule of the Plan, and then Python's, which the garbage collector can see. The
/// driver's launch evicts this code from the processor's cache each time, so it is in one piece.
[[gnu::flatten]] PyObject *call(PyObject *self, PyObject *const *args, Py_ssize_t count,
                                PyObject *keywords) {
  const auto &plan = *static_cast<Plan *>(PyCapsule_GetPointer(PyTuple_GetItem(self, 0), nullptr));
  Call launch(plan);
  if (PyDict_Size(plan.tracers) != 0 || !launch.read(args, count, keywords))
    return hand_on(plan.next, args, count, keywords);
  const int code = without_the_gil(plan.submit, launch.packed());
  if (code == GA_INVALID_ERROR && launch.has_natives())
    return hand_on(plan.next, args, count, keywords);
  return outcome(code, plan.error);
}

/// `self` has the addresses of GpuKernel_submit and of a gpucall, `error`, the tracers, the launch
/// that those can see, and what they all need.
PyObject *launch_staged(PyObject *self, PyObject *) {
  if (PyDict_Size(PyTuple_GetItem(self, 3)) != 0)
    return PyObject_CallNoArgs(PyTuple_GetItem(self, 4));
  const auto submit = reinterpret_cast<Submit>(PyLong_AsVoidPtr(PyTuple_GetItem(self, 0)));
  const auto *staged = static_cast<const gpucall *>(PyLong_AsVoidPtr(PyTuple_GetItem(self, 1)));
  return outcome(without_the_gil(submit, staged), PyTuple_GetItem(self, 2));
}

/// Reads a named tuple's field. The tuple keeps an object alive.
template <class Value>
bool read_field(PyObject *tuple, const char *name, Value &value) {
  const Owned field(PyObject_GetAttrString(tuple, name));
  if (!field) return false;
  if constexpr (std::is_same_v<Value, PyObject *>)
    value = field.get();
  else if constexpr (std::is_pointer_v<Value>)
    value = reinterpret_cast<Value>(PyLong_AsVoidPtr(field.get()));
  else
    value = static_cast<Value>(PyLong_AsSsize_t(field.get()));
  return !PyErr_Occurred();
}

bool read_slot(PyObject *given, Slot &slot) {
  const auto read = [&](const char *name, auto &value) { return read_field(given, name, value); };
  return read("typecode", slot.typecode) && read("offset", slot.offset) &&
         read("size", slot.size) && read("packer", slot.packer) && read("dtype", slot.dtype) &&
         read("dlpack_code", slot.code) && read("dlpack_bits", slot.bits) &&
         read("alignment", slot.alignment) && read("writeable", slot.writeable) &&
         read("suited", slot.suited) && read("is_view", slot.is_view) &&
         read("element_typecode", slot.element_typecode);
}

bool find_producer_fields(PyObject *fields, Plan &plan) {
  for (size_t i = 0; i < producer_field_names.size(); ++i) {
    const Owned name(PyUnicode_FromString(producer_field_names[i]));
    plan.producer_fields[i] = name ? static_cast<int>(PySequence_Index(fields, name.get())) : -1;
    if (plan.producer_fields[i] < 0) return false;
  }
  return true;
}

bool read_plan(PyObject *given, Plan &plan) {
  const auto read = [&](const char *name, auto &value) { return read_field(given, name, value); };
  PyObject *slots = nullptr;
  PyObject *producer_fields = nullptr;
  const bool is_read =
      read("submit", plan.submit) && read("kernel", plan.kernel) &&
      read("packed_size", plan.packed_size) && read("dlpack_device_type", plan.device_type) &&
      read("dlpack_device_id", plan.device_id) && read("has_addresses", plan.has_addresses) &&
      read("array_type", plan.array_type) && read("addressof", plan.addressof) &&
      read("integers", plan.integers) && read("reals", plan.reals) &&
      read("follows_producers", plan.follows_producers) &&
      read("producer_fields", producer_fields) && read("producers", plan.producers) &&
      read("streams", plan.streams) && read("tracers", plan.tracers) && read("error", plan.error) &&
      read("next", plan.next) && read("slots", slots);
  if (!is_read || !find_producer_fields(producer_fields, plan) ||
      !plan.ready.find(plan.array_type, "_ready") || !plan.owner.find(plan.array_type, "_owner") ||
      !plan.buffer.find(plan.array_type, "_buffer") ||
      !plan.dtype.find(plan.array_type, "_dtype") || !plan.handle.find(plan.array_type, "_handle"))
    return false;
  plan.slots.resize(static_cast<size_t>(PyTuple_Size(slots)));
  Py_ssize_t index = 0;
  for (Slot &slot : plan.slots)
    if (!read_slot(PyTuple_GetItem(slots, index++), slot)) return false;
  return true;
}

void free_plan(PyObject *capsule) {
  delete static_cast<Plan *>(PyCapsule_GetPointer(capsule, nullptr));
}

PyMethodDef call_method{"call", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)),
                        METH_FASTCALL | METH_KEYWORDS, nullptr};

PyObject *make(PyObject *, PyObject *given) try {
  auto plan = std::make_unique<Plan>();
  if (!read_plan(given, *plan)) return nullptr;
  if (plan->packed_size > most_packed) return Py_NewRef(plan->next);
  const Owned capsule(PyCapsule_New(plan.get(), nullptr, free_plan));
  if (!capsule) return nullptr;
  std::ignore = plan.release();
  const Owned self(PyTuple_Pack(2, capsule.get(), given));
  return self ? PyCFunction_NewEx(&call_method, self.get(), nullptr) : nullptr;
} catch (const std::bad_alloc &) {
  return PyErr_NoMemory();
}

PyMethodDef staged_method{"launch", launch_staged, METH_NOARGS, nullptr};

PyObject *make_staged(PyObject *, PyObject *args) {
  return PyCFunction_NewEx(&staged_method, args, nullptr);
}

PyMethodDef methods[] = {{"make", make, METH_O, "The call for a quick_call.Plan."},
                         {"make_staged", make_staged, METH_VARARGS, "A bound launch."},
                         {}};
PyModuleDef module{PyModuleDef_HEAD_INIT, "_fast_call", nullptr, -1, methods, {}, {}, {}, {}};

} // namespace

PyMODINIT_FUNC PyInit__fast_call() { // NOLINT(bugprone-reserved-identifier)
  const auto name = PyUnicode_InternFromString;
  names = {{name("n"), name("grid"), name("block"), name("shared"), name("stream")},
           name("producer"),
           name("_order_address")};
  Owned made(PyErr_Occurred() ? nullptr : PyModule_Create(&module));
  return made && add_array_calls(made.get()) ? made.release() : nullptr;
}
