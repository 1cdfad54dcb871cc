module {
  func.func @deposit(%arg0: memref<?xf64> {vecir.name = "grid"}, %arg1: memref<?xi32> {vecir.name = "idx"}, %arg2: memref<?xf64> {vecir.name = "x"}) -> f64 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant 0.000000e+00 : f64
    %c1 = arith.constant 1 : index
    %c-1 = arith.constant -1 : index
    %c4 = arith.constant 4 : index
    %c12 = arith.constant 12 : index
    %c17 = arith.constant 17 : index
    %c2147483647 = arith.constant 2147483647 : index
    %c63 = arith.constant 63 : index
    %cst_0 = arith.constant dense<0.000000e+00> : vector<4xf64>
    %0 = memref.dim %arg0, %c0 : memref<?xf64>
    %1 = memref.dim %arg1, %c0 : memref<?xi32>
    %2 = memref.dim %arg2, %c0 : memref<?xf64>
    %3 = arith.minsi %2, %1 : index
    %4 = arith.minsi %3, %2 : index
    %5 = vecir.disjoint %arg1, %arg0 : memref<?xi32>, memref<?xf64>
    %6 = vecir.disjoint %arg0, %arg2 : memref<?xf64>, memref<?xf64>
    %7 = arith.andi %5, %6 : i1
    %8 = arith.select %7, %4, %c0 : index
    %9 = arith.maxsi %8, %c0 : index
    %10 = arith.cmpi slt, %c0, %9 : index
    %11 = scf.if %10 -> (f64) {
      %12 = arith.minsi %9, %c2147483647 : index
      %13 = arith.muli %12, %c17 : index
      %14 = arith.maxsi %13, %c0 : index
      %15 = arith.minsi %14, %c2147483647 : index
      %16 = vecir.threads_for %15
      %17 = arith.minsi %16, %9 : index
      %18 = arith.maxsi %0, %c0 : index
      %19 = arith.minsi %18, %c2147483647 : index
      %20 = arith.muli %19, %c12 : index
      %21 = arith.maxsi %20, %c1 : index
      %22 = arith.divui %15, %21 : index
      %23 = arith.addi %22, %c1 : index
      %24 = arith.minsi %17, %23 : index
      %25 = memref.alloc(%24) : memref<?xf64>
      %26 = arith.ori %0, %c63 : index
      %27 = arith.addi %26, %c1 : index
      %28 = arith.addi %24, %c-1 : index
      %29 = arith.muli %28, %27 : index
      %30 = memref.alloc(%29) : memref<?xf64>
      vecir.launch %24 x @deposit.task0(%arg0, %30, %9, %24, %arg1, %arg2, %25 : memref<?xf64>, memref<?xf64>, index, index, memref<?xi32>, memref<?xf64>, memref<?xf64>)
      %31:4 = memref.extract_strided_metadata %30 : memref<?xf64> -> memref<f64>, index, index, index
      %32 = arith.cmpi slt, %c0, %18 : index
      %33 = arith.remui %18, %c4 : index
      %34 = arith.subi %18, %33 : index
      %35 = arith.cmpi ne, %33, %c0 : index
      %36 = vector.create_mask %33 : vector<4xi1>
      %37 = scf.for %arg3 = %c0 to %24 step %c1 iter_args(%arg4 = %cst) -> (f64) {
        %38 = memref.load %25[%arg3] : memref<?xf64>
        %39 = arith.addf %arg4, %38 : f64
        %40 = arith.cmpi ne, %arg3, %c0 : index
        scf.if %40 {
          %41 = arith.addi %arg3, %c-1 : index
          %42 = arith.muli %41, %27 : index
          %43 = vecir.advance %31#0 by %42 : memref<f64>
          %44 = memref.reinterpret_cast %43 to offset: [0], sizes: [%0], strides: [1] : memref<f64> to memref<?xf64, strided<[1]>>
          %45 = memref.cast %44 : memref<?xf64, strided<[1]>> to memref<?xf64>
          scf.if %32 {
            scf.for %arg5 = %c0 to %34 step %c4 {
              %46 = vector.load %arg0[%arg5] : memref<?xf64>, vector<4xf64>
              %47 = vector.load %45[%arg5] : memref<?xf64>, vector<4xf64>
              %48 = arith.addf %46, %47 : vector<4xf64>
              vector.store %48, %arg0[%arg5] : memref<?xf64>, vector<4xf64>
            }
            scf.if %35 {
              %49 = vector.maskedload %arg0[%34], %36, %cst_0 : memref<?xf64>, vector<4xi1>, vector<4xf64> into vector<4xf64>
              %50 = vector.maskedload %45[%34], %36, %cst_0 : memref<?xf64>, vector<4xi1>, vector<4xf64> into vector<4xf64>
              %51 = arith.addf %49, %50 : vector<4xf64>
              vector.maskedstore %arg0[%34], %36, %51 : memref<?xf64>, vector<4xi1>, vector<4xf64>
            }
          }
          scf.for %arg6 = %18 to %0 step %c1 {
            %52 = memref.load %arg0[%arg6] : memref<?xf64>
            %53 = memref.load %45[%arg6] : memref<?xf64>
            %54 = arith.addf %52, %53 : f64
            memref.store %54, %arg0[%arg6] : memref<?xf64>
          } {vecir.independent}
        }
        scf.yield %39 : f64
      }
      memref.dealloc %25 : memref<?xf64>
      memref.dealloc %30 : memref<?xf64>
      scf.yield %37 : f64
    } else {
      scf.yield %cst : f64
    }
    %55 = scf.for %arg7 = %9 to %2 step %c1 iter_args(%arg8 = %11) -> (f64) {
      %56 = arith.index_cast %arg7 : index to i64
      %57 = vecir.index check wrap %56 in %1 axis 0 : i64, index to index
      %58 = memref.load %arg1[%57] : memref<?xi32>
      %59 = vecir.index check wrap %58 in %0 axis 0 : i32, index to index
      %60 = memref.load %arg0[%59] : memref<?xf64>
      %61 = vecir.index check wrap %56 in %2 axis 0 : i64, index to index
      %62 = memref.load %arg2[%61] : memref<?xf64>
      %63 = arith.addf %60, %62 : f64
      memref.store %63, %arg0[%59] : memref<?xf64>
      %64 = memref.load %arg2[%61] : memref<?xf64>
      %65 = arith.addf %arg8, %64 : f64
      scf.yield %65 : f64
    }
    return %55 : f64
  }
  func.func private @deposit.task0(%arg0: index, %arg1: memref<?xf64> {vecir.name = "grid"}, %arg2: memref<?xf64> {vecir.name = "an array"}, %arg3: index, %arg4: index, %arg5: memref<?xi32> {vecir.name = "idx"}, %arg6: memref<?xf64> {vecir.name = "x"}, %arg7: memref<?xf64> {vecir.name = "an array"}) {
    %cst = arith.constant -0.000000e+00 : f64
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %c63 = arith.constant 63 : index
    %c-1 = arith.constant -1 : index
    %c64 = arith.constant 64 : index
    %cst_0 = arith.constant dense<-0.000000e+00> : vector<64xf64>
    %cst_1 = arith.constant dense<-0.000000e+00> : vector<8xf64>
    %c8 = arith.constant 8 : index
    %cst_2 = arith.constant dense<true> : vector<8xi1>
    %cst_3 = arith.constant dense<0> : vector<8xi32>
    %cst_4 = arith.constant dense<0.000000e+00> : vector<8xf64>
    %0 = memref.dim %arg1, %c0 : memref<?xf64>
    %1 = arith.cmpi eq, %arg0, %c0 : index
    %2 = scf.if %1 -> (memref<?xf64>) {
      scf.yield %arg1 : memref<?xf64>
    } else {
      %3 = arith.ori %0, %c63 : index
      %4 = arith.addi %3, %c1 : index
      %5 = arith.addi %arg0, %c-1 : index
      %6 = arith.muli %5, %4 : index
      %7:4 = memref.extract_strided_metadata %arg2 : memref<?xf64> -> memref<f64>, index, index, index
      %8 = vecir.advance %7#0 by %6 : memref<f64>
      %9 = memref.reinterpret_cast %8 to offset: [0], sizes: [%0], strides: [1] : memref<f64> to memref<?xf64, strided<[1]>>
      %10 = memref.cast %9 : memref<?xf64, strided<[1]>> to memref<?xf64>
      %11 = memref.dim %10, %c0 : memref<?xf64>
      %12 = arith.maxsi %11, %c0 : index
      %13 = arith.cmpi slt, %c0, %12 : index
      scf.if %13 {
        %14 = arith.remui %12, %c64 : index
        %15 = arith.subi %12, %14 : index
        scf.for %arg8 = %c0 to %15 step %c64 {
          vector.store %cst_0, %10[%arg8] : memref<?xf64>, vector<64xf64>
        }
        %16 = arith.cmpi ne, %14, %c0 : index
        scf.if %16 {
          %17 = vector.create_mask %14 : vector<64xi1>
          vector.maskedstore %10[%15], %17, %cst_0 : memref<?xf64>, vector<64xi1>, vector<64xf64>
        } {vecir.cold}
      }
      scf.for %arg9 = %12 to %11 step %c1 {
        memref.store %cst, %10[%arg9] : memref<?xf64>
      } {vecir.independent}
      scf.yield %10 : memref<?xf64>
    } {vecir.private}
    %18 = arith.divui %arg3, %arg4 : index
    %19 = arith.muli %arg0, %18 : index
    %20 = arith.remui %arg3, %arg4 : index
    %21 = arith.minsi %arg0, %20 : index
    %22 = arith.addi %19, %21 : index
    %23 = arith.addi %arg0, %c1 : index
    %24 = arith.muli %23, %18 : index
    %25 = arith.minsi %23, %20 : index
    %26 = arith.addi %24, %25 : index
    %27 = arith.maxsi %26, %22 : index
    %28 = arith.subi %27, %22 : index
    %29 = arith.maxsi %28, %c0 : index
    %30 = vecir.disjoint %arg5, %2 : memref<?xi32>, memref<?xf64>
    %31 = vecir.disjoint %2, %arg6 : memref<?xf64>, memref<?xf64>
    %32 = arith.andi %30, %31 : i1
    %33 = vecir.small %2 : memref<?xf64>
    %34 = arith.andi %32, %33 : i1
    %35 = arith.select %34, %29, %c0 : index
    %36 = arith.maxsi %35, %c0 : index
    %37 = arith.addi %22, %36 : index
    %38 = arith.cmpi slt, %22, %37 : index
    %39 = scf.if %38 -> (f64) {
      %40 = arith.remui %36, %c8 : index
      %41 = arith.subi %37, %40 : index
      %42 = scf.for %arg10 = %22 to %41 step %c8 iter_args(%arg11 = %cst_1) -> (vector<8xf64>) {
        %43 = vector.load %arg5[%arg10] : memref<?xi32>, vector<8xi32>
        %44 = vecir.index check wrap %43 in %0 axis 0 : vector<8xi32>, index to vector<8xindex>
        vecir.each_lane %cst_2 with %44 {
        ^bb0(%arg12: index, %arg13: index):
          %45 = arith.addi %arg10, %arg12 : index
          %46 = memref.load %arg6[%45] : memref<?xf64>
          %47 = memref.load %2[%arg13] : memref<?xf64>
          %48 = arith.addf %47, %46 : f64
          memref.store %48, %2[%arg13] : memref<?xf64>
          vecir.yield
        } : (vector<8xi1>, vector<8xindex>) -> ()
        %49 = vector.load %arg6[%arg10] : memref<?xf64>, vector<8xf64>
        %50 = arith.addf %arg11, %49 : vector<8xf64>
        scf.yield %50 : vector<8xf64>
      }
      %51 = arith.cmpi ne, %40, %c0 : index
      %52 = scf.if %51 -> (vector<8xf64>) {
        %53 = vector.create_mask %40 : vector<8xi1>
        %54 = vector.maskedload %arg5[%41], %53, %cst_3 : memref<?xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
        %55 = vecir.index check wrap %54 in %0 if %53 axis 0 : vector<8xi32>, index to vector<8xindex>
        vecir.each_lane %53 with %55 {
        ^bb0(%arg14: index, %arg15: index):
          %56 = arith.addi %41, %arg14 : index
          %57 = memref.load %arg6[%56] : memref<?xf64>
          %58 = memref.load %2[%arg15] : memref<?xf64>
          %59 = arith.addf %58, %57 : f64
          memref.store %59, %2[%arg15] : memref<?xf64>
          vecir.yield
        } : (vector<8xi1>, vector<8xindex>) -> ()
        %60 = vector.maskedload %arg6[%41], %53, %cst_4 : memref<?xf64>, vector<8xi1>, vector<8xf64> into vector<8xf64>
        %61 = arith.addf %42, %60 : vector<8xf64>
        %62 = arith.select %53, %61, %42 : vector<8xi1>, vector<8xf64>
        scf.yield %62 : vector<8xf64>
      } else {
        scf.yield %42 : vector<8xf64>
      } {vecir.cold}
      %63 = vector.reduction <add>, %52 fastmath<reassoc> : vector<8xf64> into f64
      %64 = arith.addf %cst, %63 : f64
      scf.yield %64 : f64
    } else {
      scf.yield %cst : f64
    }
    %65 = scf.for %arg16 = %37 to %26 step %c1 iter_args(%arg17 = %39) -> (f64) {
      %66 = memref.load %arg5[%arg16] : memref<?xi32>
      %67 = vecir.index check wrap %66 in %0 axis 0 : i32, index to index
      %68 = memref.load %2[%67] : memref<?xf64>
      %69 = memref.load %arg6[%arg16] : memref<?xf64>
      %70 = arith.addf %68, %69 : f64
      memref.store %70, %2[%67] : memref<?xf64>
      %71 = memref.load %arg6[%arg16] : memref<?xf64>
      %72 = arith.addf %arg17, %71 : f64
      scf.yield %72 : f64
    }
    memref.store %65, %arg7[%arg0] : memref<?xf64>
    return
  }
}
