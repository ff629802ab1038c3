"""Made-up figures in pqm4's two layouts."""

from pqrig.report.pqm4 import published, reading
from pqrig.runner.sources import bundled


def _timed(*operations):
    ends = ("mean", "min", "max")
    return ",".join(f"{each} [cycles] ({end})" for each in operations for end in ends)


CSV = f"""\
Speed Evaluation,,,,,,,,,,
Key Encapsulation Schemes,,,,,,,,,,
Scheme,Implementation,{_timed("Key Generation", "Encapsulation", "Decapsulation")}
some_kem (10 executions),clean,500,400,600,7000,7000,7001,123456789012,123456789011,123456789013
Signature Schemes,,,,,,,,,,
Scheme,Implementation,{_timed("Key Generation", "Sign", "Verify")}
hawk512 (100 executions),ref,50000001,40000002,90000003,2000004,1900005,3000006,1200007,1200006,1200008
Memory Evaluation,,,,,,,,,,
Key Encapsulation Schemes,,,,,,,,,,
Scheme,Implementation,Key Generation [bytes],Encapsulation [bytes],Decapsulation [bytes],,,,,,
some_kem,clean,44000,900,1234,,,,,,
Signature Schemes,,,,,,,,,,
Scheme,Implementation,Key Generation [bytes],Sign [bytes],Verify [bytes],,,,,,
hawk512,ref,14001,4802,6203,,,,,,
Hashing Evaluation,,,,,,,,,,
Key Encapsulation Schemes,,,,,,,,,,
Scheme,Implementation,Key Generation [%],Encapsulation [%],Decapsulation [%],,,,,,
some_kem,clean,0.0,15.9,100.0,,,,,,
Signature Schemes,,,,,,,,,,
Scheme,Implementation,Key Generation [%],Sign [%],Verify [%],,,,,,
hawk512,ref,50.1,70.2,8.3,,,,,,
Size Evaluation,,,,,,,,,,
Key Encapsulation Schemes,,,,,,,,,,
Scheme,Implementation,.text [bytes],.data [bytes],.bss [bytes],Total [bytes],,,,,
some_kem,clean,5000,24,1,5025,,,,,
Signature Schemes,,,,,,,,,,
Scheme,Implementation,.text [bytes],.data [bytes],.bss [bytes],Total [bytes],,,,,
hawk512,ref,100200,0,0,100200,,,,,
"""  # noqa: E501


def imported(store, text=CSV, **origin):
    """Returns the runs: the KEM's, then HAWK's."""
    entries, schemes = reading.read(text.encode(), "b.csv"), bundled.implementations()
    runs = published.as_runs(
        entries, published.Origin("b.csv", **origin), [each.scheme for each in schemes]
    )
    for run in runs:
        store.save(run)
    return runs
