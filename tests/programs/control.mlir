// Loops, branches and calls. test_control.py holds the same functions in Python.
#tile = affine_map<(d0)[s0] -> (d0 + 4, s0)>
!grid = memref<?x?xi64>

func.func @apply(%i: index, %n: index) -> (index, index, index, index, index) {
  %0 = affine.apply affine_map<(d0)[s0] -> (3 * d0 - s0 * 2 - 1)>(%i)[%n]
  %1 = affine.apply affine_map<(d0) -> (-d0 floordiv 3 - (d0 ceildiv 4))>(%i)
  %2 = affine.apply affine_map<(d0)[s0] -> (-(d0 mod s0))>(%i)[%n]
  %3 = affine.min #tile(%i)[%n]
  %4 = affine.max affine_map<(d0) -> (d0, -d0, 2)>(%i)
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}

func.func @mirror(%from: !grid, %to: !grid, %n: index) -> i64 {
  %zero = arith.constant 0 : i64
  %total = affine.for %tile = 0 to %n step 4 iter_args(%outer = %zero) -> i64 {
    %part = affine.for %i = max affine_map<(d0) -> (d0, 1)>(%tile) to min #tile(%tile)[%n]
        iter_args(%sum = %outer) -> (i64) {
      affine.for %j = -1 to 1 {
        %x = affine.load %from[%i - 1, %j + 1] : !grid
        affine.store %x, %to[symbol(%n) - %i, -%j] : !grid
      } {note}
      %y = affine.load %from[%i, 0] : !grid
      %next = arith.addi %sum, %y : i64
      affine.yield %next : i64
    }
    affine.yield %part : i64
  }
  return %total : i64
}

func.func @parallel(%grid: !grid, %rows: index, %step: index) -> (i64, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %hundred = arith.constant 100 : i64
  %0:2 = scf.parallel (%i, %j) = (%c0, %c1) to (%rows, %c3) step (%step, %c1)
      init (%hundred, %hundred) -> (i64, i64) {
    %x = memref.load %grid[%i, %j] : !grid
    scf.reduce(%x, %x : i64, i64) {
    ^bb0(%a: i64, %b: i64):
      %sum = arith.addi %a, %b : i64
      scf.reduce.return %sum : i64
    }, {
    ^bb0(%a: i64, %b: i64):
      %least = arith.minsi %a, %b : i64
      scf.reduce.return %least : i64
    }
  }
  scf.parallel (%i) = (%c0) to (%rows) step (%c1) {
    memref.store %0#0, %grid[%i, %c0] : !grid
  }
  return %0#0, %0#1 : i64, i64
}

func.func @count(%from: i8, %to: i8, %step: i8) -> (i64, i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %signed = scf.for %i = %from to %to step %step iter_args(%n = %zero) -> i64 : i8 {
    %next = arith.addi %n, %one : i64
    scf.yield %next : i64
  }
  %unsigned = scf.for unsigned %i = %from to %to step %step iter_args(%n = %zero) -> i64 : i8 {
    %next = arith.addi %n, %one : i64
    scf.yield %next : i64
  }
  return %signed, %unsigned : i64, i64
}

func.func @gcd(%a: i64, %b: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %0:2 = scf.while (%x = %a, %y = %b) : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ne, %y, %zero : i64
    scf.condition(%more) %x, %y : i64, i64
  } do {
  ^bb0(%x: i64, %y: i64):
    %rest = arith.remsi %x, %y : i64
    scf.yield %y, %rest : i64, i64
  }
  return %0#0 : i64
}

func.func @switch(%flag: i8, %a: i64, %b: i64) -> i64 {
  cf.switch %flag : i8, [
    default: ^one(%a : i64),
    -3: ^two(%a, %b : i64, i64),
    0: ^none,
    7: ^two(%b, %a : i64, i64),
    9: ^one(%b : i64)
  ]
^none:
  %zero = arith.constant 0 : i64
  cf.switch %zero : i64, [default: ^one(%a : i64), 0: ^last]
^last:
  cf.switch %flag : i8, [default: ^one(%zero : i64)]
^two(%x: i64, %y: i64):
  %difference = arith.subi %x, %y : i64
  return %difference : i64
^one(%result: i64):
  return %result : i64
}

func.func private @subtract(%a: i64, %b: i64) -> i64 {
  %0 = arith.subi %a, %b : i64
  return %0 : i64
}

func.func @choose(%first: i1, %a: i64, %b: i64) -> i64 {
  %f = func.constant @gcd : (i64, i64) -> i64
  %g = func.constant @subtract : (i64, i64) -> i64
  %chosen = arith.select %first, %f, %g : (i64, i64) -> i64
  %0 = func.call_indirect %chosen(%a, %b) : (i64, i64) -> i64
  %1 = func.call_indirect %g(%0, %b) : (i64, i64) -> i64
  return %1 : i64
}

func.func @recurse(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %valid = arith.cmpi sge, %n, %zero : i64
  cf.assert %valid, "{} is negative"
  %done = arith.cmpi eq, %n, %zero : i64
  %0 = scf.if %done -> i64 {
    scf.yield %zero : i64
  } else {
    %less = func.call @subtract(%n, %one) : (i64, i64) -> i64
    %rest = func.call @recurse(%less) : (i64) -> i64
    %sum = arith.xori %rest, %n : i64
    %scaled = arith.muli %sum, %n : i64
    scf.yield %scaled : i64
  }
  return %0 : i64
}

module @inner {
  memref.global "private" @offset : memref<i64> = dense<1000>
  func.func @gcd(%a: i64) -> i64 {
    %global = memref.get_global @offset : memref<i64>
    %offset = memref.load %global[] : memref<i64>
    %0 = arith.addi %a, %offset : i64
    return %0 : i64
  }
  module {
    func.func @gcd(%a: i64) -> i64 {
      return %a : i64
    }
  }
  func.func @nested(%a: i64) -> i64 {
    %0 = call @gcd(%a) : (i64) -> i64
    return %0 : i64
  }
}
