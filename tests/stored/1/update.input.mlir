module {
  func.func @update(%arg0: memref<?xf64> {vecir.name = "table"}, %arg1: memref<?xi32> {vecir.name = "idx"}, %arg2: memref<?xf64> {vecir.name = "x"}, %arg3: memref<?xf64> {vecir.name = "out"}) {
    %c0 = arith.constant 0 : index
    %0 = memref.dim %arg0, %c0 : memref<?xf64>
    %c0_0 = arith.constant 0 : index
    %1 = memref.dim %arg1, %c0_0 : memref<?xi32>
    %c0_1 = arith.constant 0 : index
    %2 = memref.dim %arg2, %c0_1 : memref<?xf64>
    %c0_2 = arith.constant 0 : index
    %3 = memref.dim %arg3, %c0_2 : memref<?xf64>
    %4 = arith.index_cast %2 : index to i64
    %c0_3 = arith.constant 0 : index
    %5 = arith.index_cast %4 : i64 to index
    %6 = vecir.mark
    %c1 = arith.constant 1 : index
    scf.for %arg4 = %c0_3 to %5 step %c1 {
      %7 = arith.index_cast %arg4 : index to i64
      %8 = vecir.index check wrap %7 in %2 axis 0 : i64, index to index
      %9 = memref.load %arg2[%8] : memref<?xf64>
      %cst = arith.constant 0.000000e+00 : f64
      %10 = arith.cmpf ogt, %9, %cst : f64
      scf.if %10 {
        %11 = vecir.index check wrap %7 in %1 axis 0 : i64, index to index
        %12 = memref.load %arg1[%11] : memref<?xi32>
        %13 = vecir.index check wrap %12 in %0 axis 0 : i32, index to index
        %14 = memref.load %arg0[%13] : memref<?xf64>
        %15 = vecir.index check wrap %7 in %2 axis 0 : i64, index to index
        %16 = memref.load %arg2[%15] : memref<?xf64>
        %17 = arith.mulf %14, %16 : f64
        %18 = vecir.index check wrap %7 in %3 axis 0 : i64, index to index
        memref.store %17, %arg3[%18] : memref<?xf64>
      } else {
      }
    } {vecir.lanes}
    return
  }
}
