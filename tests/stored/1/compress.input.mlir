module {
  func.func @compress(%arg0: memref<?xf64> {vecir.name = "x"}, %arg1: memref<?xf64> {vecir.name = "out"}) -> i64 {
    %c0 = arith.constant 0 : index
    %0 = memref.dim %arg0, %c0 : memref<?xf64>
    %c0_0 = arith.constant 0 : index
    %1 = memref.dim %arg1, %c0_0 : memref<?xf64>
    %2 = arith.index_cast %0 : index to i64
    %c0_1 = arith.constant 0 : index
    %3 = arith.index_cast %2 : i64 to index
    %4 = vecir.mark
    %c0_i64 = arith.constant 0 : i64
    %c1 = arith.constant 1 : index
    %5 = scf.for %arg2 = %c0_1 to %3 step %c1 iter_args(%arg3 = %c0_i64) -> (i64) {
      %6 = arith.index_cast %arg2 : index to i64
      %7 = vecir.index check wrap %6 in %0 axis 0 : i64, index to index
      %8 = memref.load %arg0[%7] : memref<?xf64>
      %cst = arith.constant 0.000000e+00 : f64
      %9 = arith.cmpf ogt, %8, %cst : f64
      %10 = scf.if %9 -> (i64) {
        %11 = vecir.index check wrap %6 in %0 axis 0 : i64, index to index
        %12 = memref.load %arg0[%11] : memref<?xf64>
        %13 = math.exp %12 : f64
        %14 = vecir.index check wrap %arg3 in %1 axis 0 : i64, index to index
        memref.store %13, %arg1[%14] : memref<?xf64>
        %c1_i64 = arith.constant 1 : i64
        %15 = arith.addi %arg3, %c1_i64 : i64
        scf.yield %15 : i64
      } else {
        scf.yield %arg3 : i64
      }
      scf.yield %10 : i64
    } {vecir.lanes}
    return %5 : i64
  }
}
