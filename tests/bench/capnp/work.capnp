@0xc7a1d3f49b5e8262;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("capnp_peer");

interface Work {
  add @0 (a :Int64, b :Int64) -> (sum :Int64);
  make @1 (value :Int64) -> (number :Number);
  apply @2 (value :Int64, function :Function) -> (result :Int64);
}

interface Number {
  plus @0 (addend :Int64) -> (sum :Int64);
  copy @1 () -> (number :Number);
}

interface Function {
  call @0 (value :Int64) -> (result :Int64);
}
