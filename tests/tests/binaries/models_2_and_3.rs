//! Arithmetic, addressing and flow control, mostly of models 2 and 3.

use fxport_tests::{Bench, assert_near};

/// Runs `code` in a vertex shader, and gives the `r0` that it leaves. `subroutines` follow the main program.
fn run_in(version: &str, code: &str, subroutines: &str) -> [f32; 4] {
    let (declarations, position, value) = match version {
        "vs_3_0" => ("dcl_position o0 dcl_texcoord o1", "o0", "o1"),
        _ => ("", "oPos", "oT0"),
    };
    let source = format!(
        "technique T {{ pass {{
            VertexShaderConstant[8] = {{ 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 }};
            VertexShaderConstantI[1] = {{ 2, 9, -1, 0 }};
            VertexShaderConstantB[1] = true;
            VertexShader = asm {{
                {version}
                def c0, 0.5, 2, -3, 1.75
                def c11, 13, 14, 15, 16
                defi i0, 3, 8, 1, 0
                defb b0, false
                dcl_position v0 {declarations}
                mov {position}, v0
                {code}
                mov {value}, r0
                {subroutines}
            }};
            PixelShader = asm {{ ps_3_0 dcl_texcoord v0 mov oC0, v0 }};
        }} }}"
    );
    Bench::float(&source).draw().center()
}

fn run(code: &str) -> [f32; 4] {
    run_in("vs_3_0", code, "")
}

#[test]
fn scalar_instructions_read_w_by_default() {
    assert_near(
        run("rcp r0.x, c8 rsq r0.y, -c8 log r0.z, -c8.y pow r0.w, c8.z, c0.y"),
        [0.25, 0.5, 1.0, 9.0],
    );
}

#[test]
fn lighting_helpers() {
    assert_near(run("lit r0, c8"), [1.0, 1.0, 16.0, 1.0]);
    assert_near(run("lit r0, c0.zyxw"), [1.0, 0.0, 0.0, 1.0]);
    assert_near(run("dst r0, c8, c9"), [1.0, 12.0, 3.0, 8.0]);
    assert_near(
        run("nrm r0, c8.xyyz"),
        [1.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0, 1.0],
    );
}

#[test]
fn expp_splits_its_result_only_in_model_1() {
    assert_near(
        run_in("vs_1_1", "expp r0, c0.w", ""),
        [2.0, 0.75, 3.3636, 1.0],
    );
    assert_near(run("expp r0, c0.w"), [3.3636; 4]);
}

#[test]
fn matrix_instructions_read_neighbouring_registers() {
    assert_near(run("m4x4 r0, c8, c8"), [30.0, 70.0, 110.0, 150.0]);
    assert_near(run("m3x2 r0, c8, c9"), [38.0, 62.0, 0.0, 0.0]);
}

#[test]
fn address_register_floors_in_model_1_and_rounds_later() {
    assert_near(
        run_in("vs_1_1", "mov a0.x, c0.w mov r0, c[a0.x + 8]", ""),
        [5.0, 6.0, 7.0, 8.0],
    );
    assert_near(
        run("mova a0.y, c0.w mov r0, c8[a0.y]"),
        [9.0, 10.0, 11.0, 12.0],
    );
}

#[test]
fn index_reaches_definitions_among_the_devices_registers() {
    assert_near(
        run("mova a0.x, c8.z mov r0, c8[a0.x]"),
        [13.0, 14.0, 15.0, 16.0],
    );
}

#[test]
fn loops_count_from_integer_registers() {
    assert_near(
        run("loop aL, i0 add r0, r0, c[aL] endloop"),
        [15.0, 18.0, 21.0, 24.0],
    );
    assert_near(
        run("loop aL, i1 add r0, r0, c[aL] endloop"),
        [6.0, 8.0, 10.0, 12.0],
    );
    assert_near(
        run("rep i0 rep i1 add r0, r0, c8 endrep endrep"),
        [6.0, 12.0, 18.0, 24.0],
    );
}

#[test]
fn breaks_leave_the_innermost_loop() {
    assert_near(
        run("rep i0 add r0, r0, c8 break_ge r0.x, c0.y endrep"),
        [2.0, 4.0, 6.0, 8.0],
    );
    assert_near(
        run("rep i1 rep i0 add r0, r0, c8 setp_gt p0, r0, c0 breakp p0.x endrep endrep"),
        [2.0, 4.0, 6.0, 8.0],
    );
}

#[test]
fn branches_take_booleans_comparisons_and_predicates() {
    let code = "if b0 mov r0.x, c8 else mov r0.x, c9 endif
        if_lt c0.z, c8.x mov r0.y, c8 endif
        setp_eq p0, c0, c8 if !p0.x mov r0.z, c8 endif
        if b1 mov r0.w, c8 endif";
    assert_near(run(code), [5.0, 2.0, 3.0, 4.0]);
}

#[test]
fn predicate_masks_each_component() {
    assert_near(
        run("mov r0, c8 setp_gt p0, c0, c8.x (p0) mov r0, c9 (!p0.x) mov r0.z, c10"),
        [1.0, 6.0, 11.0, 8.0],
    );
}

#[test]
fn subroutines_share_registers_and_the_loop_counter() {
    let subroutines = "ret label l0 add r0, r0, c[aL] ret label l1 add r0, r0, r0 ret";
    let code = "loop aL, i1 call l0 endloop callnz l1, b0 callnz l1, b1";
    assert_near(
        run_in("vs_3_0", code, subroutines),
        [12.0, 16.0, 20.0, 24.0],
    );
}

#[test]
fn registers_may_pack_semantics_and_be_indexed() {
    let source = "technique T { pass {
        VertexShader = asm {
            vs_3_0
            def c0, 1, 2, 3, 4
            def c1, 10, 20, 30, 40
            defi i0, 2, 0, 1, 0
            dcl_position v0 dcl_position o0 dcl_texcoord0 o1.xy dcl_texcoord1 o1.zw dcl_texcoord2 o2
            mov o0, v0
            loop aL, i0 mov o1[aL], c0[aL] endloop
        };
        PixelShader = asm {
            ps_3_0
            defi i0, 2, 0, 1, 0
            dcl_texcoord2 v0 dcl_texcoord0 v1.xy dcl_texcoord1 v1.zw
            loop aL, i0 add r0, r0, v[aL] endloop
            mov oC0, r0
        };
    } }";
    assert_near(
        Bench::float(source).draw().center(),
        [11.0, 22.0, 33.0, 44.0],
    );
}
