package dev.penstock.internal.exec.compute;

import com.google.common.base.Equivalence;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.exec.compute.ColumnExpression.Application;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the Java form of terms. A term has one if it consists only of kernels over known variables and constants. */
final class ExpressionCompiler {
    private final Map<Long, ColumnExpression> variables;
    private final IdentityHashMap<Term, Optional<ColumnExpression>> compiled = new IdentityHashMap<>();
    private final Map<List<Object>, ColumnExpression> calls = new HashMap<>();

    ExpressionCompiler(Map<Long, ColumnExpression> variables) {
        this.variables = variables;
    }

    Optional<ColumnExpression> compile(Term term) {
        Optional<ColumnExpression> expression = compiled.get(term);
        if (expression == null) {
            expression = translate(term).filter(found -> holdsSameValues(found.type(), term.type()));
            compiled.put(term, expression);
        }
        return expression;
    }

    private Optional<ColumnExpression> translate(Term term) {
        if (term instanceof Variable variable) {
            return Optional.ofNullable(variables.get(variable.id()));
        }
        if (term instanceof Constant constant) {
            return application(KernelCall.of(constant.type(), input -> input.column(0), List.of(constant)));
        }
        if (term instanceof Argument argument) {
            return compile(argument.source());
        }
        if (term instanceof Call call) {
            return compile(call.body()).map(body -> shared(call, body));
        }
        if (term instanceof KernelCall call) {
            return application(call);
        }
        if (term instanceof Template template && template.form() == Template.Form.SHORTCUT) {
            return compile(template.operands().get(template.operands().size() - 1));
        }
        // DuckDB's own cast changes nothing where the target holds the same values, which the caller checks.
        return term instanceof Template cast
                        && cast.form() == Template.Form.VALUE
                        && cast.sql().equals("{0}")
                ? compile(cast.operands().get(0))
                : Optional.empty();
    }

    /** Calls in different steps of a plan may have been bound under different settings, so they share nothing. */
    void forgetCalls() {
        calls.clear();
    }

    /** An alias is bound again at each use. Equal calls get the same expression, which is then computed only once. */
    private ColumnExpression shared(Call call, ColumnExpression body) {
        if (call.name().isEmpty()) {
            return body;
        }
        List<Object> key = new ArrayList<>(List.of(call.name(), call.type()));
        for (Term argument : call.arguments()) {
            Optional<?> value = argument instanceof Constant
                    ? Optional.of(argument)
                    : compile(argument).map(Equivalence.identity()::wrap);
            if (value.isEmpty()) {
                return body;
            }
            key.add(List.of(argument.type(), value.get()));
        }
        return calls.computeIfAbsent(key, unused -> body);
    }

    private Optional<ColumnExpression> application(KernelCall call) {
        List<ColumnExpression> arguments = new ArrayList<>();
        for (Term operand : call.operands()) {
            if (!(operand instanceof Constant)) {
                Optional<ColumnExpression> argument = compile(operand);
                if (argument.isEmpty()) {
                    return Optional.empty();
                }
                arguments.add(argument.get());
            }
        }
        return Optional.of(Application.of(call, arguments));
    }

    /** Whether a column of one type, apart from its NULLs, can stand for the same values of another. */
    static boolean holdsSameValues(Type wrappedSource, Type wrappedTarget) {
        Type source = Types.valueType(wrappedSource);
        Type target = Types.valueType(wrappedTarget);
        if (source instanceof ZonedType from && target instanceof ZonedType to) {
            return from.scale() == to.scale();
        }
        if (source instanceof DecimalType from && target instanceof DecimalType to) {
            return from.kind() == to.kind()
                    && from.scale() == to.scale()
                    && from.storagePrecision() <= to.storagePrecision();
        }
        if (asInteger(source) instanceof IntegerType from && asInteger(target) instanceof IntegerType to) {
            return to.holds(from);
        }
        return (source.isText() && target == SimpleType.STRING)
                || (source.isDate() && target.isDate())
                || Types.mapLeafTypes(source, Type::withoutLowCardinality)
                        .equals(Types.mapLeafTypes(target, Type::withoutLowCardinality));
    }

    private static Type asInteger(Type type) {
        return type == SimpleType.IPV4 ? IntegerType.UINT32 : type instanceof EnumType names ? names.storage() : type;
    }
}
