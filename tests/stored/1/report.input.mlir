module {
  func.func @report(%arg0: memref<?xi32> {vecir.name = "idx"}, %arg1: memref<?xf64> {vecir.name = "x"}) -> memref<?xi64> {
    %c0 = arith.constant 0 : index
    %0 = memref.dim %arg0, %c0 : memref<?xi32>
    %c0_0 = arith.constant 0 : index
    %1 = memref.dim %arg1, %c0_0 : memref<?xf64>
    %2 = arith.index_cast %0 : index to i64
    %3 = arith.index_cast %1 : index to i64
    %4 = arith.cmpi ne, %2, %3 : i64
    scf.if %4 {
      %false = arith.constant false
      vecir.check %false, "ValueError", "the lengths differ" verbatim : i1
    } else {
    }
    %5 = arith.index_cast %1 : index to i64
    %6 = arith.index_cast %5 : i64 to index
    %c0_1 = arith.constant 0 : index
    %7 = arith.cmpi sge, %6, %c0_1 : index
    vecir.check %7, "ValueError", "negative dimensions are not allowed" : i1
    %8 = memref.alloc(%6) : memref<?xi64>
    %c0_2 = arith.constant 0 : index
    %9 = memref.dim %8, %c0_2 : memref<?xi64>
    %c0_3 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %10 = vecir.mark
    %c1 = arith.constant 1 : index
    scf.for %arg2 = %c0_3 to %c2 step %c1 {
      %11 = arith.index_cast %arg2 : index to i64
      %12 = arith.index_cast %1 : index to i64
      %13 = arith.index_cast %11 : i64 to index
      %14 = arith.index_cast %12 : i64 to index
      %c2_0 = arith.constant 2 : index
      %c0_4 = arith.constant 0 : index
      %15 = arith.cmpi ne, %c2_0, %c0_4 : index
      vecir.check %15, "ValueError", "a range's step must not be zero" : i1
      %c0_5 = arith.constant 0 : index
      %c0_6 = arith.constant 0 : index
      %16 = arith.cmpi slt, %c2_0, %c0_6 : index
      %17 = arith.select %16, %14, %13 : index
      %18 = arith.select %16, %13, %14 : index
      %19 = arith.maxsi %18, %17 : index
      %20 = arith.subi %19, %17 : index
      %c0_7 = arith.constant 0 : index
      %21 = arith.subi %c0_7, %c2_0 : index
      %22 = arith.select %16, %21, %c2_0 : index
      %23 = arith.ceildivui %20, %22 : index
      %c9223372036854775807 = arith.constant 9223372036854775807 : index
      %24 = arith.minui %23, %c9223372036854775807 : index
      %25 = vecir.mark
      %c1_0 = arith.constant 1 : index
      scf.for %arg3 = %c0_5 to %24 step %c1_0 {
        %26 = arith.muli %arg3, %c2_0 : index
        %27 = arith.addi %13, %26 : index
        %28 = arith.index_cast %27 : index to i64
        %29 = vecir.index check wrap %28 in %0 axis 0 : i64, index to index
        %30 = memref.load %arg0[%29] : memref<?xi32>
        %31 = arith.extsi %30 : i32 to i64
        %32 = math.absi %31 : i64
        %33 = vecir.mark
        %34 = scf.while (%arg4 = %32) : (i64) -> i64 {
          %c0_i64 = arith.constant 0 : i64
          %35 = arith.cmpi sgt, %arg4, %c0_i64 : i64
          scf.condition(%35) %arg4 : i64
        } do {
        ^bb0(%arg5: i64):
          %c2_i64 = arith.constant 2 : i64
          %c1_i64 = arith.constant 1 : i64
          %36 = arith.shrsi %arg5, %c1_i64 : i64
          %37 = vecir.index check wrap %28 in %9 axis 0 : i64, index to index
          %38 = memref.load %8[%37] : memref<?xi64>
          %c1_i64_0 = arith.constant 1 : i64
          %39 = arith.addi %38, %c1_i64_0 : i64
          memref.store %39, %8[%37] : memref<?xi64>
          scf.yield %36 : i64
        }
      } {vecir.lanes}
    } {vecir.parallel}
    %c0_i64_0 = arith.constant 0 : i64
    %c0_8 = arith.constant 0 : index
    %c1_1 = arith.constant 1 : index
    %40 = scf.for %arg6 = %c0_8 to %9 step %c1_1 iter_args(%arg7 = %c0_i64_0) -> (i64) {
      %41 = memref.load %8[%arg6] : memref<?xi64>
      %42 = arith.addi %arg7, %41 : i64
      scf.yield %42 : i64
    } {vecir.independent, vecir.lanes}
    vecir.print "steps {l}\0A"(%40 : i64)
    return %8 : memref<?xi64>
  }
}
