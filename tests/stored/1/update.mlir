module {
  func.func @update(%arg0: memref<?xf64> {vecir.name = "table"}, %arg1: memref<?xi32> {vecir.name = "idx"}, %arg2: memref<?xf64> {vecir.name = "x"}, %arg3: memref<?xf64> {vecir.name = "out"}) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %cst = arith.constant 0.000000e+00 : f64
    %c8 = arith.constant 8 : index
    %cst_0 = arith.constant dense<0.000000e+00> : vector<8xf64>
    %cst_1 = arith.constant dense<0> : vector<8xi32>
    %0 = memref.dim %arg0, %c0 : memref<?xf64>
    %1 = memref.dim %arg1, %c0 : memref<?xi32>
    %2 = memref.dim %arg2, %c0 : memref<?xf64>
    %3 = memref.dim %arg3, %c0 : memref<?xf64>
    %4 = arith.minsi %2, %1 : index
    %5 = arith.minsi %4, %3 : index
    %6 = vecir.disjoint %arg2, %arg3 : memref<?xf64>, memref<?xf64>
    %7 = vecir.identical %arg2, %arg3 : memref<?xf64>, memref<?xf64>
    %8 = arith.ori %6, %7 : i1
    %9 = vecir.disjoint %arg1, %arg3 : memref<?xi32>, memref<?xf64>
    %10 = vecir.identical %arg1, %arg3 : memref<?xi32>, memref<?xf64>
    %11 = arith.ori %9, %10 : i1
    %12 = arith.andi %8, %11 : i1
    %13 = vecir.disjoint %arg0, %arg3 : memref<?xf64>, memref<?xf64>
    %14 = arith.andi %12, %13 : i1
    %15 = vecir.small %arg0 : memref<?xf64>
    %16 = arith.andi %14, %15 : i1
    %17 = arith.select %16, %5, %c0 : index
    %18 = arith.maxsi %17, %c0 : index
    %19 = arith.cmpi slt, %c0, %18 : index
    scf.if %19 {
      %20 = arith.remui %18, %c8 : index
      %21 = arith.subi %18, %20 : index
      scf.for %arg4 = %c0 to %21 step %c8 {
        %22 = vector.load %arg2[%arg4] : memref<?xf64>, vector<8xf64>
        %23 = arith.cmpf ogt, %22, %cst_0 : vector<8xf64>
        %24 = vector.reduction <or>, %23 : vector<8xi1> into i1
        scf.if %24 {
          %25 = vector.load %arg1[%arg4] : memref<?xi32>, vector<8xi32>
          %26 = vecir.index check wrap %25 in %0 if %23 axis 0 : vector<8xi32>, index to vector<8xi32>
          %27 = vector.gather %arg0[%c0] [%26], %23, %cst_0 {vecir.small} : memref<?xf64>, vector<8xi32>, vector<8xi1>, vector<8xf64> into vector<8xf64>
          %28 = arith.mulf %27, %22 : vector<8xf64>
          vector.maskedstore %arg3[%arg4], %23, %28 : memref<?xf64>, vector<8xi1>, vector<8xf64>
        }
      }
      %29 = arith.cmpi ne, %20, %c0 : index
      scf.if %29 {
        %30 = vector.create_mask %20 : vector<8xi1>
        %31 = vector.maskedload %arg2[%21], %30, %cst_0 : memref<?xf64>, vector<8xi1>, vector<8xf64> into vector<8xf64>
        %32 = arith.cmpf ogt, %31, %cst_0 : vector<8xf64>
        %33 = arith.andi %30, %32 : vector<8xi1>
        %34 = vector.reduction <or>, %33 : vector<8xi1> into i1
        scf.if %34 {
          %35 = vector.maskedload %arg1[%21], %33, %cst_1 : memref<?xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
          %36 = vecir.index check wrap %35 in %0 if %33 axis 0 : vector<8xi32>, index to vector<8xi32>
          %37 = vector.gather %arg0[%c0] [%36], %33, %cst_0 {vecir.small} : memref<?xf64>, vector<8xi32>, vector<8xi1>, vector<8xf64> into vector<8xf64>
          %38 = arith.mulf %37, %31 : vector<8xf64>
          vector.maskedstore %arg3[%21], %33, %38 : memref<?xf64>, vector<8xi1>, vector<8xf64>
        }
      } {vecir.cold}
    }
    scf.for %arg5 = %18 to %2 step %c1 {
      %39 = arith.index_cast %arg5 : index to i64
      %40 = vecir.index check wrap %39 in %2 axis 0 : i64, index to index
      %41 = memref.load %arg2[%40] : memref<?xf64>
      %42 = arith.cmpf ogt, %41, %cst : f64
      scf.if %42 {
        %43 = vecir.index check wrap %39 in %1 axis 0 : i64, index to index
        %44 = memref.load %arg1[%43] : memref<?xi32>
        %45 = vecir.index check wrap %44 in %0 axis 0 : i32, index to index
        %46 = memref.load %arg0[%45] : memref<?xf64>
        %47 = arith.mulf %46, %41 : f64
        %48 = vecir.index check wrap %39 in %3 axis 0 : i64, index to index
        memref.store %47, %arg3[%48] : memref<?xf64>
      }
    }
    return
  }
}
