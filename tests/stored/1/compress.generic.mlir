"builtin.module"() ({
  "func.func"() <{arg_attrs = [{vecir.name = "x"}, {vecir.name = "out"}], function_type = (memref<?xf64>, memref<?xf64>) -> i64, sym_name = "compress"}> ({
  ^bb0(%arg0: memref<?xf64>, %arg1: memref<?xf64>):
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %1 = "arith.constant"() <{value = 0 : i64}> : () -> i64
    %2 = "arith.constant"() <{value = 1 : index}> : () -> index
    %3 = "arith.constant"() <{value = 0.000000e+00 : f64}> : () -> f64
    %4 = "arith.constant"() <{value = 1 : i64}> : () -> i64
    %5 = "arith.constant"() <{value = -1 : index}> : () -> index
    %6 = "arith.constant"() <{value = 8 : index}> : () -> index
    %7 = "arith.constant"() <{value = dense<0.000000e+00> : vector<8xf64>}> : () -> vector<8xf64>
    %8 = "arith.constant"() <{value = 512 : index}> : () -> index
    %9 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> {vecir.scratch} : () -> memref<index>
    %10 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> {vecir.scratch} : () -> memref<536xf64>
    %11 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> {vecir.scratch} : () -> memref<i64>
    %12 = "memref.dim"(%arg0, %0) : (memref<?xf64>, index) -> index
    %13 = "memref.dim"(%arg1, %0) : (memref<?xf64>, index) -> index
    %14 = "vecir.disjoint"(%arg0, %arg1) : (memref<?xf64>, memref<?xf64>) -> i1
    %15 = "vecir.small"(%arg1) : (memref<?xf64>) -> i1
    %16 = "arith.andi"(%14, %15) : (i1, i1) -> i1
    %17 = "arith.select"(%16, %12, %0) : (i1, index, index) -> index
    %18 = "arith.maxsi"(%17, %0) : (index, index) -> index
    %19 = "arith.cmpi"(%0, %18) <{predicate = 2 : i64}> : (index, index) -> i1
    %20 = "scf.if"(%19) ({
      "memref.store"(%1, %11) : (i64, memref<i64>) -> ()
      "memref.store"(%0, %9) : (index, memref<index>) -> ()
      %21 = "arith.remui"(%18, %6) : (index, index) -> index
      %22 = "arith.subi"(%18, %21) : (index, index) -> index
      "scf.for"(%0, %22, %6) ({
      ^bb0(%arg2: index):
        %23 = "vector.load"(%arg0, %arg2) : (memref<?xf64>, index) -> vector<8xf64>
        %24 = "arith.cmpf"(%23, %7) <{predicate = 2 : i64}> : (vector<8xf64>, vector<8xf64>) -> vector<8xi1>
        %25 = "vector.reduction"(%24) <{kind = #vector.kind<or>}> : (vector<8xi1>) -> i1
        "scf.if"(%25) ({
          %26 = "memref.load"(%11) : (memref<i64>) -> i64
          %27 = "vector.bitcast"(%24) : (vector<8xi1>) -> vector<1xi8>
          %28 = "vector.extract"(%27) <{static_position = array<i64: 0>}> : (vector<1xi8>) -> i8
          %29 = "arith.index_castui"(%28) : (i8) -> index
          %30 = "math.ctpop"(%29) : (index) -> index
          %31 = "arith.index_castui"(%30) : (index) -> i64
          %32 = "arith.addi"(%26, %31) : (i64, i64) -> i64
          "memref.store"(%32, %11) : (i64, memref<i64>) -> ()
          %33 = "math.exp"(%23) : (vector<8xf64>) -> vector<8xf64>
          %34 = "arith.index_cast"(%26) : (i64) -> index
          %35 = "arith.addi"(%34, %30) : (index, index) -> index
          %36 = "memref.load"(%9) : (memref<index>) -> index
          %37 = "arith.subi"(%34, %36) : (index, index) -> index
          "vector.compressstore"(%10, %37, %24, %33) {vecir.may_overwrite} : (memref<536xf64>, index, vector<8xi1>, vector<8xf64>) -> ()
          %38 = "arith.subi"(%35, %36) : (index, index) -> index
          %39 = "arith.cmpi"(%38, %8) <{predicate = 5 : i64}> : (index, index) -> i1
          "scf.if"(%39) ({
            %40 = "memref.load"(%9) : (memref<index>) -> index
            %41 = "arith.subi"(%35, %40) : (index, index) -> index
            %42 = "arith.addi"(%35, %5) : (index, index) -> index
            %43 = "arith.maxsi"(%40, %13) : (index, index) -> index
            %44 = "arith.cmpi"(%35, %13) <{predicate = 4 : i64}> : (index, index) -> i1
            "scf.if"(%44) ({
              %45 = "arith.minsi"(%42, %43) : (index, index) -> index
              %46 = "arith.cmpi"(%40, %35) <{predicate = 1 : i64}> : (index, index) -> i1
              %47 = "vecir.index"(%45, %13, %46) <{axis = 0 : i64, check}> : (index, index, i1) -> index
              "scf.yield"() : () -> ()
            }, {
            }) {vecir.cold} : (i1) -> ()
            %48 = "arith.remui"(%41, %6) : (index, index) -> index
            %49 = "arith.subi"(%41, %48) : (index, index) -> index
            "scf.for"(%0, %49, %6) ({
            ^bb0(%arg3: index):
              %50 = "vector.load"(%10, %arg3) : (memref<536xf64>, index) -> vector<8xf64>
              %51 = "arith.addi"(%40, %arg3) : (index, index) -> index
              "vector.store"(%50, %arg1, %51) : (vector<8xf64>, memref<?xf64>, index) -> ()
              "scf.yield"() : () -> ()
            }) : (index, index, index) -> ()
            %52 = "vector.create_mask"(%48) : (index) -> vector<8xi1>
            %53 = "vector.load"(%10, %49) : (memref<536xf64>, index) -> vector<8xf64>
            %54 = "arith.addi"(%40, %49) : (index, index) -> index
            "vector.maskedstore"(%arg1, %54, %52, %53) : (memref<?xf64>, index, vector<8xi1>, vector<8xf64>) -> ()
            "memref.store"(%35, %9) : (index, memref<index>) -> ()
            "scf.yield"() : () -> ()
          }, {
          }) {vecir.cold} : (i1) -> ()
          "scf.yield"() : () -> ()
        }, {
        }) : (i1) -> ()
        "scf.yield"() : () -> ()
      }) : (index, index, index) -> ()
      %55 = "arith.cmpi"(%21, %0) <{predicate = 1 : i64}> : (index, index) -> i1
      "scf.if"(%55) ({
        %56 = "vector.create_mask"(%21) : (index) -> vector<8xi1>
        %57 = "vector.maskedload"(%arg0, %22, %56, %7) : (memref<?xf64>, index, vector<8xi1>, vector<8xf64>) -> vector<8xf64>
        %58 = "arith.cmpf"(%57, %7) <{predicate = 2 : i64}> : (vector<8xf64>, vector<8xf64>) -> vector<8xi1>
        %59 = "arith.andi"(%56, %58) : (vector<8xi1>, vector<8xi1>) -> vector<8xi1>
        %60 = "vector.reduction"(%59) <{kind = #vector.kind<or>}> : (vector<8xi1>) -> i1
        "scf.if"(%60) ({
          %61 = "memref.load"(%11) : (memref<i64>) -> i64
          %62 = "vector.bitcast"(%59) : (vector<8xi1>) -> vector<1xi8>
          %63 = "vector.extract"(%62) <{static_position = array<i64: 0>}> : (vector<1xi8>) -> i8
          %64 = "arith.index_castui"(%63) : (i8) -> index
          %65 = "math.ctpop"(%64) : (index) -> index
          %66 = "arith.index_castui"(%65) : (index) -> i64
          %67 = "arith.addi"(%61, %66) : (i64, i64) -> i64
          "memref.store"(%67, %11) : (i64, memref<i64>) -> ()
          %68 = "math.exp"(%57) : (vector<8xf64>) -> vector<8xf64>
          %69 = "arith.index_cast"(%61) : (i64) -> index
          %70 = "memref.load"(%9) : (memref<index>) -> index
          %71 = "arith.subi"(%69, %70) : (index, index) -> index
          "vector.compressstore"(%10, %71, %59, %68) {vecir.may_overwrite} : (memref<536xf64>, index, vector<8xi1>, vector<8xf64>) -> ()
          "scf.yield"() : () -> ()
        }, {
        }) : (i1) -> ()
        "scf.yield"() : () -> ()
      }, {
      }) {vecir.cold} : (i1) -> ()
      %72 = "memref.load"(%11) : (memref<i64>) -> i64
      %73 = "arith.index_cast"(%72) : (i64) -> index
      %74 = "memref.load"(%9) : (memref<index>) -> index
      %75 = "arith.subi"(%73, %74) : (index, index) -> index
      %76 = "arith.addi"(%73, %5) : (index, index) -> index
      %77 = "arith.maxsi"(%74, %13) : (index, index) -> index
      %78 = "arith.cmpi"(%73, %13) <{predicate = 4 : i64}> : (index, index) -> i1
      "scf.if"(%78) ({
        %79 = "arith.minsi"(%76, %77) : (index, index) -> index
        %80 = "arith.cmpi"(%74, %73) <{predicate = 1 : i64}> : (index, index) -> i1
        %81 = "vecir.index"(%79, %13, %80) <{axis = 0 : i64, check}> : (index, index, i1) -> index
        "scf.yield"() : () -> ()
      }, {
      }) {vecir.cold} : (i1) -> ()
      %82 = "arith.remui"(%75, %6) : (index, index) -> index
      %83 = "arith.subi"(%75, %82) : (index, index) -> index
      "scf.for"(%0, %83, %6) ({
      ^bb0(%arg4: index):
        %84 = "vector.load"(%10, %arg4) : (memref<536xf64>, index) -> vector<8xf64>
        %85 = "arith.addi"(%74, %arg4) : (index, index) -> index
        "vector.store"(%84, %arg1, %85) : (vector<8xf64>, memref<?xf64>, index) -> ()
        "scf.yield"() : () -> ()
      }) : (index, index, index) -> ()
      %86 = "vector.create_mask"(%82) : (index) -> vector<8xi1>
      %87 = "vector.load"(%10, %83) : (memref<536xf64>, index) -> vector<8xf64>
      %88 = "arith.addi"(%74, %83) : (index, index) -> index
      "vector.maskedstore"(%arg1, %88, %86, %87) : (memref<?xf64>, index, vector<8xi1>, vector<8xf64>) -> ()
      "memref.store"(%73, %9) : (index, memref<index>) -> ()
      "scf.yield"(%72) : (i64) -> ()
    }, {
      "scf.yield"(%1) : (i64) -> ()
    }) : (i1) -> i64
    %89 = "scf.for"(%18, %12, %2, %20) ({
    ^bb0(%arg5: index, %arg6: i64):
      %90 = "arith.index_cast"(%arg5) : (index) -> i64
      %91 = "vecir.index"(%90, %12) <{axis = 0 : i64, check, wrap}> : (i64, index) -> index
      %92 = "memref.load"(%arg0, %91) : (memref<?xf64>, index) -> f64
      %93 = "arith.cmpf"(%92, %3) <{predicate = 2 : i64}> : (f64, f64) -> i1
      %94 = "scf.if"(%93) ({
        %95 = "math.exp"(%92) : (f64) -> f64
        %96 = "vecir.index"(%arg6, %13) <{axis = 0 : i64, check, wrap}> : (i64, index) -> index
        "memref.store"(%95, %arg1, %96) : (f64, memref<?xf64>, index) -> ()
        %97 = "arith.addi"(%arg6, %4) : (i64, i64) -> i64
        "scf.yield"(%97) : (i64) -> ()
      }, {
        "scf.yield"(%arg6) : (i64) -> ()
      }) : (i1) -> i64
      "scf.yield"(%94) : (i64) -> ()
    }) : (index, index, index, i64) -> i64
    "func.return"(%89) : (i64) -> ()
  }) : () -> ()
}) : () -> ()
