//! The validator refuses IR that a faulty pass might leave.

use fxport_ir::{Expr, ExprKind, Form, Function, Id, Module, Statement, Type, validate};

/// The module of a pixel shader with this body, and the shader's function.
fn shader(body: &str) -> (Module, Function) {
    let source = format!(
        "float4 Tint; void set(out float x) {{ x = 1; }} float4 pixel(float4 uv : TEXCOORD) : COLOR {{ {body} }}"
    );
    let module = crate::effect(&source).module.clone();
    let function = module
        .functions
        .iter()
        .find(|(_, it)| it.name == "pixel")
        .unwrap()
        .1
        .clone();
    assert_eq!(validate(&module, &function, Form::Any), Ok(()), "{body}");
    (module, function)
}

/// The first of a function's expressions whose kind has this name.
fn find(module: &Module, function: &Function, kind: &str) -> Id<Expr> {
    let mut found = None;
    module.walk_block(&function.body, &mut |id, expr| {
        found = found.or(format!("{:?}", expr.kind).starts_with(kind).then_some(id));
    });
    found.unwrap_or_else(|| panic!("there is no {kind}"))
}

#[track_caller]
fn assert_refused(module: &Module, function: &Function, form: Form, words: &str) {
    let fault = validate(module, function, form).expect_err("the IR is broken");
    assert!(fault.contains(words), "no {words:?} in: {fault}");
}

#[test]
fn an_expression_of_the_wrong_type_is_refused() {
    for (value, kind) in [
        ("-uv", "Unary"),
        ("uv * Tint", "Binary"),
        ("uv.wzyx", "Swizzle"),
        ("sin(uv)", "Math"),
        ("(int4)uv", "Convert"),
        ("uv.x > 0 ? uv : Tint", "Select"),
        ("uv[Tint.x]", "Index"),
        ("Tint", "Global"),
        ("uv", "Local"),
        ("float4(1, 2, 3, 4)", "Constant"),
    ] {
        let (mut module, mut function) = shader(&format!("return {value};"));
        let id = find(&module, &function, kind);
        module.expressions[id].ty = Type::FLOAT3;
        function.body = vec![Statement::Evaluate(id)];
        assert_refused(&module, &function, Form::Any, "does not fit its operands");
    }
}

#[test]
fn a_statement_with_a_value_of_the_wrong_type_is_refused() {
    let (module, function) = shader("return uv.xy.xyxy + dot(uv, uv);");
    let number = find(&module, &function, "Math");
    for (statement, words) in [
        (
            Statement::Return(Some(number)),
            "a result has the wrong type",
        ),
        (
            Statement::Declare(Id::new(0), Some(number)),
            "an initialiser has the wrong type",
        ),
        (
            Statement::If {
                condition: number,
                accept: Vec::new(),
                reject: Vec::new(),
            },
            "no `bool`",
        ),
    ] {
        assert_refused(
            &module,
            &Function {
                body: vec![statement],
                ..function.clone()
            },
            Form::Any,
            words,
        );
    }
}

#[test]
fn a_store_to_a_local_that_is_not_marked_as_written_is_refused() {
    for store in ["uv.x = 1", "uv.x++", "set(uv.x)"] {
        let (module, mut function) = shader(&format!("{store}; return uv;"));
        function.locals[Id::new(0)].written = false;
        assert_refused(&module, &function, Form::Any, "does not fit its operands");
    }
}

#[test]
fn an_operand_that_comes_after_its_operation_is_refused() {
    let (mut module, function) = shader("return -uv;");
    let (negation, operand) = (
        find(&module, &function, "Unary"),
        find(&module, &function, "Local"),
    );
    let late = module.expressions.add(module.expressions[operand].clone());
    module.expressions[negation].kind = module.expressions[negation].kind.with_operands(&[late]);
    assert_refused(
        &module,
        &function,
        Form::Any,
        "an operand comes after its operation",
    );
}

#[test]
fn a_jump_with_nothing_to_leave_is_refused() {
    let (module, function) = shader("return uv;");
    for jump in [Statement::Break, Statement::Continue] {
        let body = vec![Statement::Block(vec![jump])];
        assert_refused(
            &module,
            &Function {
                body,
                ..function.clone()
            },
            Form::Any,
            "a jump has nothing to leave",
        );
    }
}

#[test]
fn an_old_value_outside_an_assignment_is_refused() {
    let (mut module, function) = shader("return uv;");
    let id = find(&module, &function, "Local");
    module.expressions[id].kind = ExprKind::Target;
    assert_refused(&module, &function, Form::Any, "outside any assignment");
}

#[test]
fn legal_form_refuses_what_wgsl_lacks() {
    for (body, words) in [
        ("half h = uv.x; return h;", "no such type"),
        ("float3x1 m = uv.xyz; return m[0].x;", "no such type"),
        ("uv.xy = 1; return uv;", "no such operation"),
        ("return uv = Tint;", "no such operation"),
        ("uv.x++; return uv;", "no such operation"),
        ("set(uv.x); return uv;", "no such operation"),
        ("clip(uv); return uv;", "no such operation"),
        ("while (uv.x > 0) {} return uv;", "limit is not written out"),
    ] {
        let (module, function) = shader(body);
        assert_refused(&module, &function, Form::Legal, words);
    }
    let (module, function) = shader("return uv;");
    assert_eq!(validate(&module, &function, Form::Legal), Ok(()));
    assert_refused(
        &module,
        &Function {
            body: Vec::new(),
            ..function
        },
        Form::Legal,
        "run off the end",
    );
}
