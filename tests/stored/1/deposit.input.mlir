module {
  func.func @deposit(%arg0: memref<?xf64> {vecir.name = "grid"}, %arg1: memref<?xi32> {vecir.name = "idx"}, %arg2: memref<?xf64> {vecir.name = "x"}) -> f64 {
    %c0 = arith.constant 0 : index
    %0 = memref.dim %arg0, %c0 : memref<?xf64>
    %c0_0 = arith.constant 0 : index
    %1 = memref.dim %arg1, %c0_0 : memref<?xi32>
    %c0_1 = arith.constant 0 : index
    %2 = memref.dim %arg2, %c0_1 : memref<?xf64>
    %3 = arith.index_cast %2 : index to i64
    %c0_2 = arith.constant 0 : index
    %4 = arith.index_cast %3 : i64 to index
    %5 = vecir.mark
    %cst = arith.constant 0.000000e+00 : f64
    %c1 = arith.constant 1 : index
    %6 = scf.for %arg3 = %c0_2 to %4 step %c1 iter_args(%arg4 = %cst) -> (f64) {
      %7 = arith.index_cast %arg3 : index to i64
      %8 = vecir.index check wrap %7 in %1 axis 0 : i64, index to index
      %9 = memref.load %arg1[%8] : memref<?xi32>
      %10 = vecir.index check wrap %9 in %0 axis 0 : i32, index to index
      %11 = memref.load %arg0[%10] : memref<?xf64>
      %12 = vecir.index check wrap %7 in %2 axis 0 : i64, index to index
      %13 = memref.load %arg2[%12] : memref<?xf64>
      %14 = arith.addf %11, %13 : f64
      memref.store %14, %arg0[%10] : memref<?xf64>
      %15 = vecir.index check wrap %7 in %2 axis 0 : i64, index to index
      %16 = memref.load %arg2[%15] : memref<?xf64>
      %17 = arith.addf %arg4, %16 : f64
      scf.yield %17 : f64
    } {vecir.lanes, vecir.parallel}
    return %6 : f64
  }
}
