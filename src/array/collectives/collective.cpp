#include "array/collectives/collective.hpp"

#include "array/collectives/shapes.hpp"
#include "array/collectives/wire.hpp"
#include "array/run/assign.hpp"

namespace ga::collectives {

using namespace array;

namespace {

using Operand = std::optional<Array>;

void check_operand(const Communicator &comm, const Operation &operation, const Array &array,
                   bool is_written) {
  const char *name = is_written ? "the destination" : "the source";
  array.check_context(comm.context(), name);
  if (is_written && !array.writeable) fail(GA_INVALID_ERROR, "{} is read-only", name);
  array.buffer->check_device_access(operation.name(), is_written);
}

/// The order in which the elements travel. Fails unless the two arrays fit each other.
Order checked_order(const Operation &operation, const Array &src, const Array &dst, size_t ranks) {
  if (src.type.typecode != dst.type.typecode)
    fail(GA_VALUE_ERROR, "{}: the source is of {}, and the destination of {}", operation.name(),
         src.type.name, dst.type.name);
  const bool gathers = operation.kind == GA_COLLECTIVE_ALL_GATHER;
  const size_t parts = gathers || operation.kind == GA_COLLECTIVE_REDUCE_SCATTER ? ranks : 1;
  const auto order = shared_order((gathers ? dst : src).layout, (gathers ? src : dst).layout, parts,
                                  src.layout.own_order());
  if (!order)
    fail(GA_VALUE_ERROR,
         "{} among {} ranks: a source of shape {} does not fit a destination of shape {}",
         operation.name(), ranks, describe(src.layout.shape), describe(dst.layout.shape));
  return *order;
}

std::string call_text(const Operation &operation, const Array &array, Order order) {
  std::string text = formatted("for {}", operation.name());
  if (operation.combines()) text += formatted(" by {}", operation.operator_name());
  const Sizes shape = squeezed(array.layout.shape);
  text += formatted(" of {} of shape {}", array.type.name, describe(shape));
  if (order == Order::fortran && (shape.size() > 1 || operation.kind != GA_COLLECTIVE_ALL_GATHER))
    text += " along the last axis";
  if (operation.kind == GA_COLLECTIVE_REDUCE || operation.kind == GA_COLLECTIVE_BROADCAST)
    text += formatted(" with root {}", operation.root);
  return text;
}

bool is_ready(const Array &array, const Wire &wire, Order order) {
  return array.type.typecode == wire.element.typecode && array.layout.is_contiguous(order) &&
         array.is_aligned(wire.unit.size);
}

Array stand_in(const Array &array, const Wire &wire, Order order) {
  return allocate(array.context(), wire.element,
                  contiguous(array.layout.shape, wire.element.size, order));
}

/// Engines allow one overlap: the shorter array as this rank's part of the longer.
bool collide(const Array &src, const Array &dst, size_t rank) {
  const bool gathers = src.layout.bytes() < dst.layout.bytes();
  const Array &whole = gathers ? dst : src;
  const Array &part = gathers ? src : dst;
  const size_t bytes = part.layout.bytes();
  const size_t own = whole.layout.bytes() == bytes ? 0 : rank * bytes;
  return whole.buffer->overlaps(whole.layout.offset, whole.layout.bytes(), *part.buffer,
                                part.layout.offset, bytes) &&
         whole.buffer->position() + whole.layout.offset + own !=
             part.buffer->position() + part.layout.offset;
}

Place place_of(const Operand &array) {
  return array ? Place{array->buffer.get(), static_cast<size_t>(array->layout.offset)} : Place{};
}

} // namespace

void check_operation(const Communicator &comm, const Operation &operation) {
  if (operation.opcode < GA_SUM || operation.opcode > GA_MIN)
    fail(GA_INVALID_ERROR, "{}: {} is none of GA_SUM, GA_PROD, GA_MAX and GA_MIN", operation.name(),
         operation.opcode);
  if (operation.root < 0 || operation.root >= comm.size())
    fail(GA_VALUE_ERROR, "{}: root {} is out of range: the ranks are 0 to {}", operation.name(),
         operation.root, comm.size() - 1);
}

void run(Communicator &comm, const Operation &operation, const Operand &src, const Operand &dst) {
  check_operation(comm, operation);
  if (src) check_operand(comm, operation, *src, false);
  if (dst) check_operand(comm, operation, *dst, true);
  const Array &first = src ? *src : *dst;
  const Order order = src && dst ? checked_order(operation, *src, *dst, comm.size()) : Order::c;
  const Wire wire = wire_for(comm.engine(), operation, first.type);
  {
    const auto held = comm.context().lock();
    comm.context().refuse_recording("a collective");
  }

  // What can fail on this rank alone comes before the others are told to go ahead.
  const bool is_empty = first.layout.count() == 0;
  Operand sent = src;
  Operand received = dst;
  const bool copies_back = !is_empty && dst && !is_ready(*dst, wire, order);
  if (copies_back) received = stand_in(*dst, wire, order);
  if (!is_empty && src &&
      (wire.has_keys || !is_ready(*src, wire, order) ||
       (received && collide(*src, *received, comm.rank())))) {
    sent = stand_in(*src, wire, order);
    wire.pack(*sent, *src, operation.opcode);
  }

  const auto turn = comm.take_turn();
  comm.agree([&] { return call_text(operation, first, order); });
  if (is_empty) return;
  const Array &part = operation.kind == GA_COLLECTIVE_REDUCE_SCATTER || !sent ? *received : *sent;
  comm.engine().run({operation, wire.unit.typecode, part.layout.bytes() / wire.unit.size,
                     place_of(sent), place_of(received)});
  if (received) wire.unpack(*received);
  if (copies_back) assign(*dst, *received);
}

} // namespace ga::collectives
