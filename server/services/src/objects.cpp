#include <byname/call/call.hpp>
#include <byname/call/objects/object_table.hpp>
#include <byname/call/pipeline.hpp>
#include <byname/dispatch/registry.hpp>

#include "exposures.hpp"

namespace byname::detail {

void expose_objects(Pipeline& pipeline) {
  ObjectTable& table = pipeline.objects();
  const auto release = [&table](const std::vector<std::string_view>& refs, Context& context) {
    table.release(refs, context.caller(), CallContext::of(context).call.lane().disposals());
  };
  const auto renew = [&table](std::vector<std::string> refs, Context& context) {
    std::erase_if(refs, [&](const std::string& ref) { return table.renew(ref, context.caller()); });
    return refs;
  };
  const auto lease = [time = pipeline.options().object_lease] { return time; };
  pipeline.built_ins().expose(
      "byname.v1.Objects",
      Functions()
          .doc("The life of the objects that methods have returned.")
          .def("release", release, arg("refs").number(1), concurrent, nonblocking,
               "Lets go of these objects, and of those that they made. Unknown ones are skipped.")
          .def("renew", renew, arg("refs").number(1), concurrent, nonblocking,
               "Starts their leases again. Gives those that are gone.")
          .def("lease", lease, concurrent, nonblocking, read_only,
               "How long an object lasts after its last use, unless a pipe holds it."));
}

}  // namespace byname::detail
