"""In-process calls beside RTTR and beside a direct call."""

from harness import micro, report

ns = micro("dispatch_bench", pin=False)
kept = ns["kept/concurrent"]

report("kept handle, beside RTTR's kept method", kept, ns["rttr_kept"], "ns", at_most=1 / 4)
report("by name, beside RTTR by class and method name", ns["by_name/0"], ns["rttr_by_name"], "ns",
       at_most=1 / 6)
report("by name, beside RTTR by method name alone", ns["by_name/0"], ns["rttr_by_method_name"],
       "ns")
report("as<>, beside a direct call", ns["typed"], ns["direct"], "ns", at_most=2)
report("kept handle with a turn, beside RTTR, unlocked", ns["kept/in_turn"], ns["rttr_kept"], "ns")
report("by name among 10,000 methods, beside among 2", ns["by_name/10000"], ns["by_name/0"], "ns")
report("two threads, beside one", 1e3 / ns["kept/two_threads/real_time/threads:2"], 1e3 / kept,
       "calls a µs", at_least=1.8,
       note=f"direct calls scale by {ns['direct'] / ns['direct/real_time/threads:2']:.3g}")
for methods in (1, 10, 1000):
    report(f"expose and withdraw among 100,000, {methods} methods, beside the target",
           ns[f"expose_and_withdraw/{methods}"] / 1e3, 10, "µs", at_most=1)

SIGNATURES = {"by_reference": "string(const string&, int)", "by_value": "string(string, int)",
              "structure": "a struct as the result", "reference": "a reference as the result",
              "result": "Result<int>", "output": "an output", "context": "a Context"}
shapes = micro("signatures_bench")
timings = {"int64(int64, int64)": (ns["direct"], kept, ns["kept/in_turn"])} | {
    label: [shapes[f"{name}/{way}"] for way in ("direct", "concurrent", "in_turn")]
    for name, label in SIGNATURES.items()}
for label, (direct, concurrent, in_turn) in timings.items():
    for threading, time, allowed in [("concurrent", concurrent, 6), ("with a turn", in_turn, 12)]:
        report(f"kept handle, {label}, {threading}", time, direct + allowed, "ns", at_most=1,
               note=f"beside a direct call of {direct:.3g} ns, plus {allowed}")
