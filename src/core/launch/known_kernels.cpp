#include "core/launch/known_kernels.hpp"

namespace ga {
namespace {

/// Handles that no caller has, and so none has changed.
class KnownKernels : public ContextPart {
public:
  explicit KnownKernels(Context &) {}

  Ref<Kernel> find(const std::string &key) {
    const std::lock_guard lock(mutex_);
    const auto found = models_.find(key);
    return found == models_.end() ? Ref<Kernel>() : found->second;
  }

  void add(std::string key, const Ref<Kernel> &model) {
    constexpr size_t most_kernels = 256;
    // If the context has no other user, the end of this one empties the list again.
    const auto drop_user = [](Context *context) { context->drop_user(); };
    model->context().add_user();
    const std::unique_ptr<Context, decltype(drop_user)> user(&model->context());
    Models dropped;
    const std::lock_guard lock(mutex_);
    if (models_.size() >= most_kernels) dropped.swap(models_);
    models_.try_emplace(std::move(key), model);
  }

  void drop_caches() noexcept override {
    Models dropped;
    const std::lock_guard lock(mutex_);
    dropped.swap(models_);
  }

private:
  using Models = std::unordered_map<std::string, Ref<Kernel>>;

  std::mutex mutex_;
  Models models_;
};

/// A file may have changed by the next build.
bool may_read_files(std::string_view text) {
  constexpr std::string_view word = "include";
  for (size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; at += word.size())
    if (!text.substr(at).starts_with("include \"cluda.h\"")) return true;
  return false;
}

} // namespace

Ref<Kernel> kernel_of_text(Context &context, std::string_view text, std::string_view name,
                           int flags, const std::function<Ref<Kernel>()> &build) {
  constexpr size_t longest_text = size_t{256} << 10;
  if (text.size() > longest_text) return build();
  auto &known = context.part<KnownKernels>();
  // Neither the text nor the name holds a NUL.
  std::string key = formatted("{}{}{}{}{}", text, '\0', name, '\0', flags);
  Ref<Kernel> model = known.find(key);
  if (!model) {
    model = build();
    // Each build has variables of its own.
    if (may_read_files(text) || !model->entry().module->binary()->variables.empty()) return model;
    known.add(std::move(key), model);
  }
  return make_ref<Kernel>(Kernel::Like{*model});
}

} // namespace ga
