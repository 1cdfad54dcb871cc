module {
  func.func @compress(%arg0: memref<?xf64> {vecir.name = "x"}, %arg1: memref<?xf64> {vecir.name = "out"}) -> i64 {
    %c0 = arith.constant 0 : index
    %c0_i64 = arith.constant 0 : i64
    %c1 = arith.constant 1 : index
    %cst = arith.constant 0.000000e+00 : f64
    %c1_i64 = arith.constant 1 : i64
    %c-1 = arith.constant -1 : index
    %c8 = arith.constant 8 : index
    %cst_0 = arith.constant dense<0.000000e+00> : vector<8xf64>
    %c512 = arith.constant 512 : index
    %0 = memref.alloca() {vecir.scratch} : memref<index>
    %1 = memref.alloca() {vecir.scratch} : memref<536xf64>
    %2 = memref.alloca() {vecir.scratch} : memref<i64>
    %3 = memref.dim %arg0, %c0 : memref<?xf64>
    %4 = memref.dim %arg1, %c0 : memref<?xf64>
    %5 = vecir.disjoint %arg0, %arg1 : memref<?xf64>, memref<?xf64>
    %6 = vecir.small %arg1 : memref<?xf64>
    %7 = arith.andi %5, %6 : i1
    %8 = arith.select %7, %3, %c0 : index
    %9 = arith.maxsi %8, %c0 : index
    %10 = arith.cmpi slt, %c0, %9 : index
    %11 = scf.if %10 -> (i64) {
      memref.store %c0_i64, %2[] : memref<i64>
      memref.store %c0, %0[] : memref<index>
      %12 = arith.remui %9, %c8 : index
      %13 = arith.subi %9, %12 : index
      scf.for %arg2 = %c0 to %13 step %c8 {
        %14 = vector.load %arg0[%arg2] : memref<?xf64>, vector<8xf64>
        %15 = arith.cmpf ogt, %14, %cst_0 : vector<8xf64>
        %16 = vector.reduction <or>, %15 : vector<8xi1> into i1
        scf.if %16 {
          %17 = memref.load %2[] : memref<i64>
          %18 = vector.bitcast %15 : vector<8xi1> to vector<1xi8>
          %19 = vector.extract %18[0] : i8 from vector<1xi8>
          %20 = arith.index_castui %19 : i8 to index
          %21 = math.ctpop %20 : index
          %22 = arith.index_castui %21 : index to i64
          %23 = arith.addi %17, %22 : i64
          memref.store %23, %2[] : memref<i64>
          %24 = math.exp %14 : vector<8xf64>
          %25 = arith.index_cast %17 : i64 to index
          %26 = arith.addi %25, %21 : index
          %27 = memref.load %0[] : memref<index>
          %28 = arith.subi %25, %27 : index
          vector.compressstore %1[%28], %15, %24 {vecir.may_overwrite} : memref<536xf64>, vector<8xi1>, vector<8xf64>
          %29 = arith.subi %26, %27 : index
          %30 = arith.cmpi sge, %29, %c512 : index
          scf.if %30 {
            %31 = memref.load %0[] : memref<index>
            %32 = arith.subi %26, %31 : index
            %33 = arith.addi %26, %c-1 : index
            %34 = arith.maxsi %31, %4 : index
            %35 = arith.cmpi sgt, %26, %4 : index
            scf.if %35 {
              %36 = arith.minsi %33, %34 : index
              %37 = arith.cmpi ne, %31, %26 : index
              %38 = vecir.index check %36 in %4 if %37 axis 0 : index, index to index
            } {vecir.cold}
            %39 = arith.remui %32, %c8 : index
            %40 = arith.subi %32, %39 : index
            scf.for %arg3 = %c0 to %40 step %c8 {
              %41 = vector.load %1[%arg3] : memref<536xf64>, vector<8xf64>
              %42 = arith.addi %31, %arg3 : index
              vector.store %41, %arg1[%42] : memref<?xf64>, vector<8xf64>
            }
            %43 = vector.create_mask %39 : vector<8xi1>
            %44 = vector.load %1[%40] : memref<536xf64>, vector<8xf64>
            %45 = arith.addi %31, %40 : index
            vector.maskedstore %arg1[%45], %43, %44 : memref<?xf64>, vector<8xi1>, vector<8xf64>
            memref.store %26, %0[] : memref<index>
          } {vecir.cold}
        }
      }
      %46 = arith.cmpi ne, %12, %c0 : index
      scf.if %46 {
        %47 = vector.create_mask %12 : vector<8xi1>
        %48 = vector.maskedload %arg0[%13], %47, %cst_0 : memref<?xf64>, vector<8xi1>, vector<8xf64> into vector<8xf64>
        %49 = arith.cmpf ogt, %48, %cst_0 : vector<8xf64>
        %50 = arith.andi %47, %49 : vector<8xi1>
        %51 = vector.reduction <or>, %50 : vector<8xi1> into i1
        scf.if %51 {
          %52 = memref.load %2[] : memref<i64>
          %53 = vector.bitcast %50 : vector<8xi1> to vector<1xi8>
          %54 = vector.extract %53[0] : i8 from vector<1xi8>
          %55 = arith.index_castui %54 : i8 to index
          %56 = math.ctpop %55 : index
          %57 = arith.index_castui %56 : index to i64
          %58 = arith.addi %52, %57 : i64
          memref.store %58, %2[] : memref<i64>
          %59 = math.exp %48 : vector<8xf64>
          %60 = arith.index_cast %52 : i64 to index
          %61 = memref.load %0[] : memref<index>
          %62 = arith.subi %60, %61 : index
          vector.compressstore %1[%62], %50, %59 {vecir.may_overwrite} : memref<536xf64>, vector<8xi1>, vector<8xf64>
        }
      } {vecir.cold}
      %63 = memref.load %2[] : memref<i64>
      %64 = arith.index_cast %63 : i64 to index
      %65 = memref.load %0[] : memref<index>
      %66 = arith.subi %64, %65 : index
      %67 = arith.addi %64, %c-1 : index
      %68 = arith.maxsi %65, %4 : index
      %69 = arith.cmpi sgt, %64, %4 : index
      scf.if %69 {
        %70 = arith.minsi %67, %68 : index
        %71 = arith.cmpi ne, %65, %64 : index
        %72 = vecir.index check %70 in %4 if %71 axis 0 : index, index to index
      } {vecir.cold}
      %73 = arith.remui %66, %c8 : index
      %74 = arith.subi %66, %73 : index
      scf.for %arg4 = %c0 to %74 step %c8 {
        %75 = vector.load %1[%arg4] : memref<536xf64>, vector<8xf64>
        %76 = arith.addi %65, %arg4 : index
        vector.store %75, %arg1[%76] : memref<?xf64>, vector<8xf64>
      }
      %77 = vector.create_mask %73 : vector<8xi1>
      %78 = vector.load %1[%74] : memref<536xf64>, vector<8xf64>
      %79 = arith.addi %65, %74 : index
      vector.maskedstore %arg1[%79], %77, %78 : memref<?xf64>, vector<8xi1>, vector<8xf64>
      memref.store %64, %0[] : memref<index>
      scf.yield %63 : i64
    } else {
      scf.yield %c0_i64 : i64
    }
    %80 = scf.for %arg5 = %9 to %3 step %c1 iter_args(%arg6 = %11) -> (i64) {
      %81 = arith.index_cast %arg5 : index to i64
      %82 = vecir.index check wrap %81 in %3 axis 0 : i64, index to index
      %83 = memref.load %arg0[%82] : memref<?xf64>
      %84 = arith.cmpf ogt, %83, %cst : f64
      %85 = scf.if %84 -> (i64) {
        %86 = math.exp %83 : f64
        %87 = vecir.index check wrap %arg6 in %4 axis 0 : i64, index to index
        memref.store %86, %arg1[%87] : memref<?xf64>
        %88 = arith.addi %arg6, %c1_i64 : i64
        scf.yield %88 : i64
      } else {
        scf.yield %arg6 : i64
      }
      scf.yield %85 : i64
    }
    return %80 : i64
  }
}
