// Serves a plug-in, and swaps in a rebuilt one without failing a call:
//
//   byname-plugin-host build/release/bin/pricing.so
//   curl --json '{}' localhost:50051/rpc/shop.Plugin.reload

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "shop.hpp"

namespace {

class Plugin {
 public:
  Plugin(byname::Registry& registry, const std::filesystem::path& file)
      : registry_(registry), file_(std::filesystem::absolute(file)) {}

  /// If it throws, the earlier version goes on serving.
  void load() {
    // The loader opens a name only once, so each version is loaded as a copy with a new one. None
    // is ever closed: calls in flight still run its code, and types live for the whole process.
    const std::string copy =
        file_.string() + '.' + std::to_string(getpid()) + '.' + std::to_string(++copies_);
    std::filesystem::copy_file(file_, copy, std::filesystem::copy_options::overwrite_existing);
    void* const library = dlopen(copy.c_str(), RTLD_NOW | RTLD_LOCAL);
    std::filesystem::remove(copy);
    void* const start = library != nullptr ? dlsym(library, "start_plugin") : nullptr;
    if (start == nullptr) throw byname::Error(byname::Code::failed_precondition, dlerror());
    reinterpret_cast<decltype(&start_plugin)>(start)(registry_, started_);
    started_ = true;
  }

 private:
  byname::Registry& registry_;
  std::filesystem::path file_;
  int copies_ = 0;
  bool started_ = false;
};

shop::Item find_item(const std::string& sku) { return {sku, 250}; }

}  // namespace

int main(int argc, char** argv) try {
  byname::Options options;
  const std::vector<std::string> files = options.parse(argc, argv);
  if (files.size() != 1) throw std::invalid_argument("give the file of one plug-in");

  byname::Registry registry;
  registry.expose("shop.Catalog", byname::Functions().def("find", &find_item, byname::arg("sku"),
                                                          byname::concurrent));
  const auto plugin = std::make_shared<Plugin>(registry, files[0]);
  plugin->load();
  registry.expose(
      "shop.Plugin", plugin,
      byname::Class<Plugin>().def("reload", &Plugin::load, "Loads the plug-in's file again."));
  return byname::serve(registry, options);
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
