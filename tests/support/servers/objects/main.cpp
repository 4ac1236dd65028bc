#include <byname/byname.hpp>

#include "services.hpp"

int main(int argc, char** argv) {
  int status = 0;
  {
    byname::Registry registry;
    objects::expose_services(registry);
    status = byname::serve(registry, argc, argv);
  }
  return objects::all_is_well() ? status : 3;
}
