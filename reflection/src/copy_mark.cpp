#include <byname/reflection/detail/copy_mark.hpp>
#include <byname/reflection/status.hpp>

namespace byname::detail {
namespace {

char this_copy = 0;

}  // namespace

CopyMark::CopyMark() : copy_(&this_copy) {}

void CopyMark::check() const {
  if (copy_ == &this_copy) return;
  throw Error(Code::failed_precondition,
              "two copies of byname have met in this process; build byname with "
              "BUILD_SHARED_LIBS=ON, and link the program and its plug-ins to that one library");
}

}  // namespace byname::detail
