"builtin.module"() ({
  "func.func"() <{arg_attrs = [{vecir.name = "table"}, {vecir.name = "idx"}, {vecir.name = "x"}, {vecir.name = "out"}], function_type = (memref<?xf64>, memref<?xi32>, memref<?xf64>, memref<?xf64>) -> (), sym_name = "update"}> ({
  ^bb0(%arg0: memref<?xf64>, %arg1: memref<?xi32>, %arg2: memref<?xf64>, %arg3: memref<?xf64>):
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index
    %2 = "arith.constant"() <{value = 0.000000e+00 : f64}> : () -> f64
    %3 = "arith.constant"() <{value = 8 : index}> : () -> index
    %4 = "arith.constant"() <{value = dense<0.000000e+00> : vector<8xf64>}> : () -> vector<8xf64>
    %5 = "arith.constant"() <{value = dense<0> : vector<8xi32>}> : () -> vector<8xi32>
    %6 = "memref.dim"(%arg0, %0) : (memref<?xf64>, index) -> index
    %7 = "memref.dim"(%arg1, %0) : (memref<?xi32>, index) -> index
    %8 = "memref.dim"(%arg2, %0) : (memref<?xf64>, index) -> index
    %9 = "memref.dim"(%arg3, %0) : (memref<?xf64>, index) -> index
    %10 = "arith.minsi"(%8, %7) : (index, index) -> index
    %11 = "arith.minsi"(%10, %9) : (index, index) -> index
    %12 = "vecir.disjoint"(%arg2, %arg3) : (memref<?xf64>, memref<?xf64>) -> i1
    %13 = "vecir.identical"(%arg2, %arg3) : (memref<?xf64>, memref<?xf64>) -> i1
    %14 = "arith.ori"(%12, %13) : (i1, i1) -> i1
    %15 = "vecir.disjoint"(%arg1, %arg3) : (memref<?xi32>, memref<?xf64>) -> i1
    %16 = "vecir.identical"(%arg1, %arg3) : (memref<?xi32>, memref<?xf64>) -> i1
    %17 = "arith.ori"(%15, %16) : (i1, i1) -> i1
    %18 = "arith.andi"(%14, %17) : (i1, i1) -> i1
    %19 = "vecir.disjoint"(%arg0, %arg3) : (memref<?xf64>, memref<?xf64>) -> i1
    %20 = "arith.andi"(%18, %19) : (i1, i1) -> i1
    %21 = "vecir.small"(%arg0) : (memref<?xf64>) -> i1
    %22 = "arith.andi"(%20, %21) : (i1, i1) -> i1
    %23 = "arith.select"(%22, %11, %0) : (i1, index, index) -> index
    %24 = "arith.maxsi"(%23, %0) : (index, index) -> index
    %25 = "arith.cmpi"(%0, %24) <{predicate = 2 : i64}> : (index, index) -> i1
    "scf.if"(%25) ({
      %26 = "arith.remui"(%24, %3) : (index, index) -> index
      %27 = "arith.subi"(%24, %26) : (index, index) -> index
      "scf.for"(%0, %27, %3) ({
      ^bb0(%arg4: index):
        %28 = "vector.load"(%arg2, %arg4) : (memref<?xf64>, index) -> vector<8xf64>
        %29 = "arith.cmpf"(%28, %4) <{predicate = 2 : i64}> : (vector<8xf64>, vector<8xf64>) -> vector<8xi1>
        %30 = "vector.reduction"(%29) <{kind = #vector.kind<or>}> : (vector<8xi1>) -> i1
        "scf.if"(%30) ({
          %31 = "vector.load"(%arg1, %arg4) : (memref<?xi32>, index) -> vector<8xi32>
          %32 = "vecir.index"(%31, %6, %29) <{axis = 0 : i64, check, wrap}> : (vector<8xi32>, index, vector<8xi1>) -> vector<8xi32>
          %33 = "vector.gather"(%arg0, %0, %32, %29, %4) {vecir.small} : (memref<?xf64>, index, vector<8xi32>, vector<8xi1>, vector<8xf64>) -> vector<8xf64>
          %34 = "arith.mulf"(%33, %28) : (vector<8xf64>, vector<8xf64>) -> vector<8xf64>
          "vector.maskedstore"(%arg3, %arg4, %29, %34) : (memref<?xf64>, index, vector<8xi1>, vector<8xf64>) -> ()
          "scf.yield"() : () -> ()
        }, {
        }) : (i1) -> ()
        "scf.yield"() : () -> ()
      }) : (index, index, index) -> ()
      %35 = "arith.cmpi"(%26, %0) <{predicate = 1 : i64}> : (index, index) -> i1
      "scf.if"(%35) ({
        %36 = "vector.create_mask"(%26) : (index) -> vector<8xi1>
        %37 = "vector.maskedload"(%arg2, %27, %36, %4) : (memref<?xf64>, index, vector<8xi1>, vector<8xf64>) -> vector<8xf64>
        %38 = "arith.cmpf"(%37, %4) <{predicate = 2 : i64}> : (vector<8xf64>, vector<8xf64>) -> vector<8xi1>
        %39 = "arith.andi"(%36, %38) : (vector<8xi1>, vector<8xi1>) -> vector<8xi1>
        %40 = "vector.reduction"(%39) <{kind = #vector.kind<or>}> : (vector<8xi1>) -> i1
        "scf.if"(%40) ({
          %41 = "vector.maskedload"(%arg1, %27, %39, %5) : (memref<?xi32>, index, vector<8xi1>, vector<8xi32>) -> vector<8xi32>
          %42 = "vecir.index"(%41, %6, %39) <{axis = 0 : i64, check, wrap}> : (vector<8xi32>, index, vector<8xi1>) -> vector<8xi32>
          %43 = "vector.gather"(%arg0, %0, %42, %39, %4) {vecir.small} : (memref<?xf64>, index, vector<8xi32>, vector<8xi1>, vector<8xf64>) -> vector<8xf64>
          %44 = "arith.mulf"(%43, %37) : (vector<8xf64>, vector<8xf64>) -> vector<8xf64>
          "vector.maskedstore"(%arg3, %27, %39, %44) : (memref<?xf64>, index, vector<8xi1>, vector<8xf64>) -> ()
          "scf.yield"() : () -> ()
        }, {
        }) : (i1) -> ()
        "scf.yield"() : () -> ()
      }, {
      }) {vecir.cold} : (i1) -> ()
      "scf.yield"() : () -> ()
    }, {
    }) : (i1) -> ()
    "scf.for"(%24, %8, %1) ({
    ^bb0(%arg5: index):
      %45 = "arith.index_cast"(%arg5) : (index) -> i64
      %46 = "vecir.index"(%45, %8) <{axis = 0 : i64, check, wrap}> : (i64, index) -> index
      %47 = "memref.load"(%arg2, %46) : (memref<?xf64>, index) -> f64
      %48 = "arith.cmpf"(%47, %2) <{predicate = 2 : i64}> : (f64, f64) -> i1
      "scf.if"(%48) ({
        %49 = "vecir.index"(%45, %7) <{axis = 0 : i64, check, wrap}> : (i64, index) -> index
        %50 = "memref.load"(%arg1, %49) : (memref<?xi32>, index) -> i32
        %51 = "vecir.index"(%50, %6) <{axis = 0 : i64, check, wrap}> : (i32, index) -> index
        %52 = "memref.load"(%arg0, %51) : (memref<?xf64>, index) -> f64
        %53 = "arith.mulf"(%52, %47) : (f64, f64) -> f64
        %54 = "vecir.index"(%45, %9) <{axis = 0 : i64, check, wrap}> : (i64, index) -> index
        "memref.store"(%53, %arg3, %54) : (f64, memref<?xf64>, index) -> ()
        "scf.yield"() : () -> ()
      }, {
      }) : (i1) -> ()
      "scf.yield"() : () -> ()
    }) : (index, index, index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
