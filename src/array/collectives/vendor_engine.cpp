#include "array/collectives/vendor_engine.hpp"

#include "array/collectives/watchdog.hpp"
#include "core/memory/transfer.hpp"
#include "core/types.hpp"

namespace ga::collectives {
namespace {

const ga_collectives_table *find_table(const Device &device) {
  return device.plugin().table<ga_collectives_table>(GA_COLLECTIVES_TABLE);
}

const ga_collectives_table &loaded_table(const Device &device) {
  const ga_collectives_table &table =
      *device.offered(find_table(device), "a vendor's collectives; use MPI");
  device.plugin().check(table.load());
  return table;
}

ga_memory memory_of(const Place &place) { return place.buffer ? place.buffer->native : nullptr; }

class VendorEngine : public Engine {
public:
  VendorEngine(Context &context, const gpucommCliqueId &id, int size, int rank)
      : context_(context), table_(loaded_table(context.device())),
        native_(context.resources(), table_.comm_free) {
    {
      const auto alive = context.keep_alive();
      check(table_.comm_new(context.native(), &id, size, rank, native_.out()));
    }
    if (size > 1 && table_.comm_check && table_.comm_abort)
      watchdog_ = std::make_unique<Watchdog>(context, table_, native_.get(), meet(size, rank));
  }

  ~VendorEngine() override {
    succeeds([this] {
      auto held = context_.lock();
      const auto fences = fences_after(context_, history_, false);
      held.unlock();
      for (const Fence &fence : fences) wait_for(context_, fence);
    });
  }

  gpucomm_engine kind() const override { return GA_ENGINE_VENDOR; }
  bool combines(int typecode) const override { return table_.has_type(typecode) != 0; }

  void run(const Exchange &exchange) override {
    if (!watchdog_) return void(queue(exchange));
    watchdog_->run([&] {
      const Mark mark = queue(exchange);
      const auto held = context_.lock();
      return context_.timeline().fence(mark, true);
    });
  }

private:
  Neighbours meet(int size, int rank) {
    Neighbours neighbours;
    std::vector<Neighbours::Name> names(size);
    constexpr size_t each = sizeof(Neighbours::Name);
    const Ref<Buffer> buffer = Buffer::allocate(context_, size * each);
    const auto gather = [&] {
      write(*buffer, rank * each, &neighbours.name(), each);
      queue({{GA_COLLECTIVE_ALL_GATHER},
             GA_UBYTE,
             each,
             {buffer.get(), rank * each},
             {buffer.get(), 0}});
      read(names.data(), *buffer, 0, size * each);
    };
    gather();
    neighbours.connect(names);
    // The second time, it only waits until all have connected.
    gather();
    neighbours.accept();
    return neighbours;
  }

  Mark queue(const Exchange &exchange) {
    const auto &[operation, typecode, count, src, dst] = exchange;
    const ga_collective call{sizeof call,    operation.kind, typecode,       operation.opcode,
                             operation.root, count,          memory_of(src), src.offset,
                             memory_of(dst), dst.offset};
    std::vector<Access> accesses{{&history_, true}};
    if (src.buffer) accesses.push_back(src.buffer->access(false));
    if (dst.buffer) accesses.push_back(dst.buffer->access(true));

    const auto alive = context_.keep_alive();
    auto held = context_.lock();
    Submission work(context_.stream(), default_order, accesses);
    // The library may wait here for other ranks, which other threads must not.
    held.unlock();
    check(table_.run(context_.native(), work.stream().native(), native_.get(), &call));
    held.lock();
    return work.commit({"collective", operation.name(), count * type_of(typecode).size});
  }

  void check(int code) const { context_.device().plugin().check(code); }

  Context &context_;
  const ga_collectives_table &table_;
  Resource native_;
  History history_;
  std::unique_ptr<Watchdog> watchdog_;
};

} // namespace

bool has_vendor_engine(const Device &device) { return find_table(device) != nullptr; }

void require_vendor_engine(const Device &device) { loaded_table(device); }

gpucommCliqueId new_vendor_id(Context &context) {
  const ga_collectives_table &table = loaded_table(context.device());
  const auto alive = context.keep_alive();
  gpucommCliqueId id{};
  context.device().plugin().check(table.id_new(context.native(), &id));
  return id;
}

std::unique_ptr<Engine> vendor_engine(Context &context, const gpucommCliqueId &id, int size,
                                      int rank) {
  return std::make_unique<VendorEngine>(context, id, size, rank);
}

} // namespace ga::collectives
