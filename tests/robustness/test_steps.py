"""A pass must leave a valid module, even if it shows that a loop's step is bad."""

import pytest

import vecir


@pytest.mark.parametrize("step", [0, -1])
@pytest.mark.parametrize(
    "loop",
    ["scf.for %i = %zero to %n step %step", "scf.parallel (%i) = (%zero) to (%n) step (%step)"],
)
def test_a_step_that_folds_to_a_bad_one_raises_when_the_loop_runs(loop, step):
    module = vecir.parse(f"""func.func @f(%n: index) {{
        %zero = arith.constant 0 : index
        %bad = arith.constant {step} : index
        %step = arith.addi %zero, %bad : index
        {loop} {{ vector.print %i : index }}
        return
    }}""")
    for form in (module, module.run_passes("canonicalize")):
        with pytest.raises(ValueError, match="step must be positive"):
            vecir.compile(form).f(3)
