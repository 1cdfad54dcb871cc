module {
  func.func @smooth(%arg0: memref<?x?xf64, strided<[?, ?]>> {vecir.name = "image"}, %arg1: memref<?x?xf64, strided<[?, ?]>> {vecir.name = "out"}) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %cst = arith.constant 2.000000e+00 : f64
    %cst_0 = arith.constant 1.000000e+00 : f64
    %0 = memref.dim %arg0, %c0 : memref<?x?xf64, strided<[?, ?]>>
    %1 = memref.dim %arg0, %c1 : memref<?x?xf64, strided<[?, ?]>>
    %2 = memref.dim %arg1, %c0 : memref<?x?xf64, strided<[?, ?]>>
    %3 = memref.dim %arg1, %c1 : memref<?x?xf64, strided<[?, ?]>>
    %4 = vecir.mark
    %5 = arith.cmpi sge, %1, %c0 : index
    scf.for %arg2 = %c0 to %0 step %c1 {
      %6 = arith.index_cast %arg2 : index to i64
      vecir.check %5, "ValueError", "negative dimensions are not allowed" : i1
      %7 = memref.alloc(%1) : memref<?xf64>
      %true = arith.constant true
      %c0_0 = arith.constant 0 : index
      %c0_1 = arith.constant 0 : index
      %c-1 = arith.constant -1 : index
      %8 = arith.addi %1, %c-1 : index
      %c0_2 = arith.constant 0 : index
      %c0_3 = arith.constant 0 : index
      %c0_4 = arith.constant 0 : index
      %9 = arith.cmpi slt, %arg2, %c0_4 : index
      %c0_5 = arith.constant 0 : index
      %10 = arith.select %9, %0, %c0_5 : index
      %11 = arith.addi %arg2, %10 : index
      %c0_6 = arith.constant 0 : index
      %c0_7 = arith.constant 0 : index
      %12 = arith.cmpi ult, %11, %0 : index
      %c0_8 = arith.constant 0 : index
      %c0_9 = arith.constant 0 : index
      %13 = arith.addi %11, %c0_9 : index
      %c1_0 = arith.constant 1 : index
      %c0_10 = arith.constant 0 : index
      %c0_11 = arith.constant 0 : index
      %c0_12 = arith.constant 0 : index
      %c0_13 = arith.constant 0 : index
      %c0_14 = arith.constant 0 : index
      %c0_15 = arith.constant 0 : index
      %true_0 = arith.constant true
      %c0_16 = arith.constant 0 : index
      %c0_17 = arith.constant 0 : index
      %false = arith.constant false
      %c-1_0 = arith.constant -1 : index
      %c-1_1 = arith.constant -1 : index
      %14 = arith.addi %1, %c-1_1 : index
      %c0_18 = arith.constant 0 : index
      %true_1 = arith.constant true
      %c1_1 = arith.constant 1 : index
      %c1_2 = arith.constant 1 : index
      %c0_19 = arith.constant 0 : index
      %c0_20 = arith.constant 0 : index
      %c0_21 = arith.constant 0 : index
      %c0_22 = arith.constant 0 : index
      %c0_23 = arith.constant 0 : index
      %true_2 = arith.constant true
      %c0_24 = arith.constant 0 : index
      %c0_25 = arith.constant 0 : index
      %false_0 = arith.constant false
      %c-1_2 = arith.constant -1 : index
      %c-1_3 = arith.constant -1 : index
      %15 = arith.addi %1, %c-1_3 : index
      %c0_26 = arith.constant 0 : index
      %true_3 = arith.constant true
      %c1_3 = arith.constant 1 : index
      %c1_4 = arith.constant 1 : index
      %16 = vecir.small %arg0 : memref<?x?xf64, strided<[?, ?]>>
      %17 = arith.andi %12, %16 : i1
      %c0_27 = arith.constant 0 : index
      %18 = arith.select %17, %1, %c0_27 : index
      %19 = arith.maxsi %c0_0, %18 : index
      %c0_28 = arith.constant 0 : index
      %20 = arith.cmpi slt, %c0_28, %19 : index
      scf.if %20 {
        %c4 = arith.constant 4 : index
        %21 = arith.remui %19, %c4 : index
        %22 = arith.subi %19, %21 : index
        scf.for %arg3 = %c0_28 to %22 step %c4 {
          %cst_1 = arith.constant dense<[0, 1, 2, 3]> : vector<4xindex>
          %23 = vector.broadcast %arg3 : index to vector<4xindex>
          %24 = arith.addi %23, %cst_1 : vector<4xindex>
          %25 = arith.index_cast %24 : vector<4xindex> to vector<4xi64>
          %c0_29 = arith.constant 0 : index
          %c0_30 = arith.constant 0 : index
          %cst_2 = arith.constant dense<0> : vector<4xindex>
          %26 = arith.addi %24, %cst_2 : vector<4xindex>
          %c0_31 = arith.constant 0 : index
          %c0_32 = arith.constant 0 : index
          %27 = arith.index_cast %arg3 : index to i32
          %c1_i32 = arith.constant 1 : i32
          %cst_3 = arith.constant dense<1> : vector<4xi32>
          %cst_4 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
          %cst_5 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
          %28 = vector.broadcast %27 : i32 to vector<4xi32>
          %29 = arith.addi %28, %cst_5 : vector<4xi32>
          %cst_6 = arith.constant dense<true> : vector<4xi1>
          %cst_7 = arith.constant dense<0.000000e+00> : vector<4xf64>
          %30 = vector.gather %arg0[%13, %c0_31] [%29], %cst_6, %cst_7 {vecir.small} : memref<?x?xf64, strided<[?, ?]>>, vector<4xi32>, vector<4xi1>, vector<4xf64> into vector<4xf64>
          %cst_8 = arith.constant dense<2.000000e+00> : vector<4xf64>
          %31 = arith.mulf %cst_8, %30 : vector<4xf64>
          %c0_33 = arith.constant 0 : index
          %c0_34 = arith.constant 0 : index
          %cst_9 = arith.constant dense<0> : vector<4xindex>
          %32 = arith.addi %24, %cst_9 : vector<4xindex>
          %c0_35 = arith.constant 0 : index
          vector.store %31, %7[%arg3] : memref<?xf64>, vector<4xf64>
        }
        %c0_36 = arith.constant 0 : index
        %33 = arith.cmpi ne, %21, %c0_36 : index
        scf.if %33 {
          %34 = vector.create_mask %21 : vector<4xi1>
          %cst_10 = arith.constant dense<[0, 1, 2, 3]> : vector<4xindex>
          %35 = vector.broadcast %22 : index to vector<4xindex>
          %36 = arith.addi %35, %cst_10 : vector<4xindex>
          %37 = arith.index_cast %36 : vector<4xindex> to vector<4xi64>
          %c0_37 = arith.constant 0 : index
          %c0_38 = arith.constant 0 : index
          %cst_11 = arith.constant dense<0> : vector<4xindex>
          %38 = arith.addi %36, %cst_11 : vector<4xindex>
          %c0_39 = arith.constant 0 : index
          %c0_40 = arith.constant 0 : index
          %39 = arith.index_cast %22 : index to i32
          %c1_i32_0 = arith.constant 1 : i32
          %cst_12 = arith.constant dense<1> : vector<4xi32>
          %cst_13 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
          %cst_14 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
          %40 = vector.broadcast %39 : i32 to vector<4xi32>
          %41 = arith.addi %40, %cst_14 : vector<4xi32>
          %cst_15 = arith.constant dense<0.000000e+00> : vector<4xf64>
          %42 = vector.gather %arg0[%13, %c0_39] [%41], %34, %cst_15 {vecir.small} : memref<?x?xf64, strided<[?, ?]>>, vector<4xi32>, vector<4xi1>, vector<4xf64> into vector<4xf64>
          %cst_16 = arith.constant dense<2.000000e+00> : vector<4xf64>
          %43 = arith.mulf %cst_16, %42 : vector<4xf64>
          %c0_41 = arith.constant 0 : index
          %c0_42 = arith.constant 0 : index
          %cst_17 = arith.constant dense<0> : vector<4xindex>
          %44 = arith.addi %36, %cst_17 : vector<4xindex>
          %c0_43 = arith.constant 0 : index
          vector.maskedstore %7[%22], %34, %43 : memref<?xf64>, vector<4xi1>, vector<4xf64>
        } else {
        }
      } else {
      }
      scf.for %arg4 = %19 to %1 step %c1 {
        %45 = arith.index_cast %arg4 : index to i64
        %46 = vecir.index check wrap %6 in %0 axis 0 : i64, index to index
        %47 = vecir.index check wrap %45 in %1 axis 1 : i64, index to index
        %48 = memref.load %arg0[%46, %47] : memref<?x?xf64, strided<[?, ?]>>
        %49 = arith.mulf %cst, %48 : f64
        %50 = vecir.index check wrap %45 in %1 axis 0 : i64, index to index
        memref.store %49, %7[%50] : memref<?xf64>
      }
      %true_4 = arith.constant true
      %c0_44 = arith.constant 0 : index
      %c1_5 = arith.constant 1 : index
      %c0_45 = arith.constant 0 : index
      %c0_46 = arith.constant 0 : index
      %c0_47 = arith.constant 0 : index
      %c0_48 = arith.constant 0 : index
      %c0_49 = arith.constant 0 : index
      %c0_50 = arith.constant 0 : index
      %true_5 = arith.constant true
      %true_6 = arith.constant true
      %c0_51 = arith.constant 0 : index
      %c0_52 = arith.constant 0 : index
      %false_1 = arith.constant false
      %c-1_4 = arith.constant -1 : index
      %c-1_5 = arith.constant -1 : index
      %51 = arith.addi %1, %c-1_5 : index
      %c0_53 = arith.constant 0 : index
      %true_7 = arith.constant true
      %true_8 = arith.constant true
      %c1_6 = arith.constant 1 : index
      %c1_7 = arith.constant 1 : index
      %c0_54 = arith.constant 0 : index
      %c-1_6 = arith.constant -1 : index
      %52 = arith.addi %1, %c-1_6 : index
      %c0_55 = arith.constant 0 : index
      %c0_56 = arith.constant 0 : index
      %c0_57 = arith.constant 0 : index
      %53 = arith.cmpi slt, %arg2, %c0_57 : index
      %c0_58 = arith.constant 0 : index
      %54 = arith.select %53, %2, %c0_58 : index
      %55 = arith.addi %arg2, %54 : index
      %c0_59 = arith.constant 0 : index
      %c0_60 = arith.constant 0 : index
      %56 = arith.cmpi ult, %55, %2 : index
      %c0_61 = arith.constant 0 : index
      %c0_62 = arith.constant 0 : index
      %57 = arith.addi %55, %c0_62 : index
      %c0_63 = arith.constant 0 : index
      %c0_64 = arith.constant 0 : index
      %c0_65 = arith.constant 0 : index
      %c0_66 = arith.constant 0 : index
      %c0_67 = arith.constant 0 : index
      %true_9 = arith.constant true
      %c0_68 = arith.constant 0 : index
      %c0_69 = arith.constant 0 : index
      %false_2 = arith.constant false
      %c-1_7 = arith.constant -1 : index
      %c-1_8 = arith.constant -1 : index
      %58 = arith.addi %3, %c-1_8 : index
      %c0_70 = arith.constant 0 : index
      %true_10 = arith.constant true
      %c1_8 = arith.constant 1 : index
      %c1_9 = arith.constant 1 : index
      %59 = arith.minsi %1, %3 : index
      %60 = vecir.injective %arg1 : memref<?x?xf64, strided<[?, ?]>>
      %61 = arith.andi %56, %60 : i1
      %62 = vecir.small %arg1 : memref<?x?xf64, strided<[?, ?]>>
      %63 = arith.andi %61, %62 : i1
      %c0_71 = arith.constant 0 : index
      %64 = arith.select %63, %59, %c0_71 : index
      %65 = arith.maxsi %c0_44, %64 : index
      %c0_72 = arith.constant 0 : index
      %66 = arith.cmpi slt, %c0_72, %65 : index
      scf.if %66 {
        %c4_0 = arith.constant 4 : index
        %67 = arith.remui %65, %c4_0 : index
        %68 = arith.subi %65, %67 : index
        scf.for %arg5 = %c0_72 to %68 step %c4_0 {
          %cst_18 = arith.constant dense<[0, 1, 2, 3]> : vector<4xindex>
          %69 = vector.broadcast %arg5 : index to vector<4xindex>
          %70 = arith.addi %69, %cst_18 : vector<4xindex>
          %71 = arith.index_cast %70 : vector<4xindex> to vector<4xi64>
          %c0_73 = arith.constant 0 : index
          %c0_74 = arith.constant 0 : index
          %cst_19 = arith.constant dense<0> : vector<4xindex>
          %72 = arith.addi %70, %cst_19 : vector<4xindex>
          %c0_75 = arith.constant 0 : index
          %73 = vector.load %7[%arg5] : memref<?xf64>, vector<4xf64>
          %c0_76 = arith.constant 0 : index
          %c0_77 = arith.constant 0 : index
          %cst_20 = arith.constant dense<0> : vector<4xindex>
          %74 = arith.addi %70, %cst_20 : vector<4xindex>
          %c0_78 = arith.constant 0 : index
          %c0_79 = arith.constant 0 : index
          %75 = arith.index_cast %arg5 : index to i32
          %c1_i32_1 = arith.constant 1 : i32
          %cst_21 = arith.constant dense<1> : vector<4xi32>
          %cst_22 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
          %cst_23 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
          %76 = vector.broadcast %75 : i32 to vector<4xi32>
          %77 = arith.addi %76, %cst_23 : vector<4xi32>
          %cst_24 = arith.constant dense<true> : vector<4xi1>
          vector.scatter %arg1[%57, %c0_78] [%77], %cst_24, %73 {vecir.small} : memref<?x?xf64, strided<[?, ?]>>, vector<4xi32>, vector<4xi1>, vector<4xf64>
        }
        %c0_80 = arith.constant 0 : index
        %78 = arith.cmpi ne, %67, %c0_80 : index
        scf.if %78 {
          %79 = vector.create_mask %67 : vector<4xi1>
          %cst_25 = arith.constant dense<[0, 1, 2, 3]> : vector<4xindex>
          %80 = vector.broadcast %68 : index to vector<4xindex>
          %81 = arith.addi %80, %cst_25 : vector<4xindex>
          %82 = arith.index_cast %81 : vector<4xindex> to vector<4xi64>
          %c0_81 = arith.constant 0 : index
          %c0_82 = arith.constant 0 : index
          %cst_26 = arith.constant dense<0> : vector<4xindex>
          %83 = arith.addi %81, %cst_26 : vector<4xindex>
          %c0_83 = arith.constant 0 : index
          %cst_27 = arith.constant dense<0.000000e+00> : vector<4xf64>
          %84 = vector.maskedload %7[%68], %79, %cst_27 : memref<?xf64>, vector<4xi1>, vector<4xf64> into vector<4xf64>
          %c0_84 = arith.constant 0 : index
          %c0_85 = arith.constant 0 : index
          %cst_28 = arith.constant dense<0> : vector<4xindex>
          %85 = arith.addi %81, %cst_28 : vector<4xindex>
          %c0_86 = arith.constant 0 : index
          %c0_87 = arith.constant 0 : index
          %86 = arith.index_cast %68 : index to i32
          %c1_i32_2 = arith.constant 1 : i32
          %cst_29 = arith.constant dense<1> : vector<4xi32>
          %cst_30 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
          %cst_31 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
          %87 = vector.broadcast %86 : i32 to vector<4xi32>
          %88 = arith.addi %87, %cst_31 : vector<4xi32>
          vector.scatter %arg1[%57, %c0_86] [%88], %79, %84 {vecir.small} : memref<?x?xf64, strided<[?, ?]>>, vector<4xi32>, vector<4xi1>, vector<4xf64>
        } else {
        }
      } else {
      }
      scf.for %arg6 = %65 to %1 step %c1 {
        %89 = arith.index_cast %arg6 : index to i64
        %90 = vecir.index check wrap %89 in %1 axis 0 : i64, index to index
        %91 = memref.load %7[%90] : memref<?xf64>
        %92 = vecir.index check wrap %6 in %2 axis 0 : i64, index to index
        %93 = vecir.index check wrap %89 in %3 axis 1 : i64, index to index
        memref.store %91, %arg1[%92, %93] : memref<?x?xf64, strided<[?, ?]>>
      }
      vecir.sweep %4
    }
    %true_11 = arith.constant true
    %c0_88 = arith.constant 0 : index
    %c1_10 = arith.constant 1 : index
    %c0_89 = arith.constant 0 : index
    %c0_90 = arith.constant 0 : index
    %c0_91 = arith.constant 0 : index
    %c0_92 = arith.constant 0 : index
    %c0_93 = arith.constant 0 : index
    %c0_94 = arith.constant 0 : index
    %true_12 = arith.constant true
    %true_13 = arith.constant true
    %c0_95 = arith.constant 0 : index
    %c0_96 = arith.constant 0 : index
    %false_3 = arith.constant false
    %c-1_9 = arith.constant -1 : index
    %c-1_10 = arith.constant -1 : index
    %94 = arith.addi %2, %c-1_10 : index
    %c0_97 = arith.constant 0 : index
    %true_14 = arith.constant true
    %true_15 = arith.constant true
    %c1_11 = arith.constant 1 : index
    %c1_12 = arith.constant 1 : index
    %c0_98 = arith.constant 0 : index
    %c0_99 = arith.constant 0 : index
    %95 = vecir.injective %arg1 : memref<?x?xf64, strided<[?, ?]>>
    %c0_100 = arith.constant 0 : index
    %96 = arith.select %95, %2, %c0_100 : index
    %97 = arith.maxsi %c0_88, %96 : index
    %c0_101 = arith.constant 0 : index
    %98 = arith.cmpi slt, %c0_101, %97 : index
    scf.if %98 {
      %c1_13 = arith.constant 1 : index
      %c1_14 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c1_15 = arith.constant 1 : index
      %c1_16 = arith.constant 1 : index
      %c2_0 = arith.constant 2 : index
      %c1_17 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %c1_18 = arith.constant 1 : index
      %c4_1 = arith.constant 4 : index
      %c1_19 = arith.constant 1 : index
      %c5 = arith.constant 5 : index
      %c1_20 = arith.constant 1 : index
      %c6 = arith.constant 6 : index
      %c1_21 = arith.constant 1 : index
      %c7 = arith.constant 7 : index
      %c1_22 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      %c1_23 = arith.constant 1 : index
      %c9 = arith.constant 9 : index
      %c1_24 = arith.constant 1 : index
      %c10 = arith.constant 10 : index
      %c0_102 = arith.constant 0 : index
      %99 = arith.maxsi %3, %c0_102 : index
      %c2147483647 = arith.constant 2147483647 : index
      %100 = arith.minsi %99, %c2147483647 : index
      %c0_103 = arith.constant 0 : index
      %c10_0 = arith.constant 10 : index
      %c2147483647_0 = arith.constant 2147483647 : index
      %c10_1 = arith.constant 10 : index
      %101 = arith.muli %c10_1, %100 : index
      %c0_104 = arith.constant 0 : index
      %102 = arith.maxsi %101, %c0_104 : index
      %c2147483647_1 = arith.constant 2147483647 : index
      %103 = arith.minsi %102, %c2147483647_1 : index
      %104 = arith.addi %c2, %103 : index
      %c1_25 = arith.constant 1 : index
      %105 = arith.addi %104, %c1_25 : index
      %c0_105 = arith.constant 0 : index
      %106 = arith.maxsi %97, %c0_105 : index
      %c2147483647_2 = arith.constant 2147483647 : index
      %107 = arith.minsi %106, %c2147483647_2 : index
      %c0_106 = arith.constant 0 : index
      %108 = arith.maxsi %105, %c0_106 : index
      %c2147483647_3 = arith.constant 2147483647 : index
      %109 = arith.minsi %108, %c2147483647_3 : index
      %110 = arith.muli %109, %107 : index
      %c0_107 = arith.constant 0 : index
      %111 = arith.maxsi %110, %c0_107 : index
      %c2147483647_4 = arith.constant 2147483647 : index
      %112 = arith.minsi %111, %c2147483647_4 : index
      %113 = vecir.threads_for %112
      %114 = arith.minsi %113, %97 : index
      %c1_26 = arith.constant 1 : index
      %c0_108 = arith.constant 0 : index
      %115 = memref.dim %arg1, %c0_108 : memref<?x?xf64, strided<[?, ?]>>
      %c1_27 = arith.constant 1 : index
      %116 = memref.dim %arg1, %c1_27 : memref<?x?xf64, strided<[?, ?]>>
      %117 = arith.muli %115, %116 : index
      %c63 = arith.constant 63 : index
      %118 = arith.ori %117, %c63 : index
      %c1_28 = arith.constant 1 : index
      %119 = arith.addi %118, %c1_28 : index
      %c-1_11 = arith.constant -1 : index
      %120 = arith.addi %114, %c-1_11 : index
      %121 = arith.muli %120, %119 : index
      vecir.launch %114 x @smooth.task0(%97, %114, %arg1 : index, index, memref<?x?xf64, strided<[?, ?]>>)
      %c1_29 = arith.constant 1 : index
      %c0_109 = arith.constant 0 : index
      scf.for %arg7 = %c0_109 to %114 step %c1_29 {
        %c0_110 = arith.constant 0 : index
        %122 = arith.cmpi ne, %arg7, %c0_110 : index
        scf.if %122 {
        }
      }
    } else {
    }
    scf.for %arg8 = %97 to %2 step %c1 {
      %123 = arith.index_cast %arg8 : index to i64
      scf.for %arg9 = %c0 to %3 step %c1 {
        %124 = arith.index_cast %arg9 : index to i64
        %125 = vecir.index check wrap %123 in %2 axis 0 : i64, index to index
        %126 = vecir.index check wrap %124 in %3 axis 1 : i64, index to index
        %127 = memref.load %arg1[%125, %126] : memref<?x?xf64, strided<[?, ?]>>
        %128 = arith.addf %127, %cst_0 : f64
        memref.store %128, %arg1[%125, %126] : memref<?x?xf64, strided<[?, ?]>>
      }
    }
    return
  }
  func.func private @smooth.task0(%arg0: index, %arg1: index, %arg2: index, %arg3: memref<?x?xf64, strided<[?, ?]>> {vecir.name = "out"}) {
    %c1 = arith.constant 1 : index
    %c1_0 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %cst = arith.constant 1.000000e+00 : f64
    %0 = memref.dim %arg3, %c1_0 : memref<?x?xf64, strided<[?, ?]>>
    %1 = arith.divui %arg1, %arg2 : index
    %2 = arith.muli %arg0, %1 : index
    %3 = arith.remui %arg1, %arg2 : index
    %4 = arith.minsi %arg0, %3 : index
    %5 = arith.addi %2, %4 : index
    %6 = arith.addi %arg0, %c1 : index
    %7 = arith.divui %arg1, %arg2 : index
    %8 = arith.muli %6, %7 : index
    %9 = arith.remui %arg1, %arg2 : index
    %10 = arith.minsi %6, %9 : index
    %11 = arith.addi %8, %10 : index
    scf.for %arg4 = %5 to %11 step %c1_0 {
      %12 = arith.index_cast %arg4 : index to i64
      scf.for %arg5 = %c0 to %0 step %c1_0 {
        %13 = arith.index_cast %arg5 : index to i64
        %c0_0 = arith.constant 0 : index
        %c0_1 = arith.constant 0 : index
        %14 = arith.addi %arg4, %c0_1 : index
        %15 = vecir.index check wrap %13 in %0 axis 1 : i64, index to index
        %16 = memref.load %arg3[%14, %15] : memref<?x?xf64, strided<[?, ?]>>
        %17 = arith.addf %16, %cst : f64
        memref.store %17, %arg3[%14, %15] : memref<?x?xf64, strided<[?, ?]>>
      }
    }
    return
  }
}
