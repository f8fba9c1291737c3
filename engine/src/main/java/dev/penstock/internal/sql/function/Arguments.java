package dev.penstock.internal.sql.function;

import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of one function call, as its {@link FunctionBinder} receives them. The binder may use an argument's term more
 * than once.
 */
public final class Arguments {
    private final ScalarCallResolver functions;
    private final String name;
    private final List<Term> terms;
    private final @Nullable LambdaArgument lambda;

    Arguments(ScalarCallResolver functions, String name, List<Term> terms, @Nullable LambdaArgument lambda) {
        this.functions = functions;
        this.name = name;
        this.terms = terms;
        this.lambda = lambda;
    }

    public int count() {
        return terms.size();
    }

    public Term get(int index) {
        return terms.get(index);
    }

    public Type type(int index) {
        return get(index).type();
    }

    public List<Term> all() {
        return terms;
    }

    public Arguments withoutFirst() {
        return new Arguments(functions, name, terms.subList(1, terms.size()), lambda);
    }

    public List<Type> types() {
        return terms.stream().map(Term::type).toList();
    }

    public Optional<LambdaArgument> lambda() {
        return Optional.ofNullable(lambda);
    }

    public FunctionContext environment() {
        return functions.environment();
    }

    /** The value of a term that the function needs to be constant. */
    public Object constant(Term term) {
        // The type of an operand may hide that it is Nullable.
        Term given = term instanceof Argument argument ? argument.source() : term;
        Object value = given.traits().isConstant() ? environment().evaluate(given) : null;
        if (value == null) {
            throw new PenstockException(
                    ILLEGAL_COLUMN,
                    "Function " + name + " needs a constant, not a column or NULL, for its " + term.type()
                            + " argument");
        }
        return value;
    }

    /** Whether ClickHouse takes an argument for a constant. */
    public boolean isConstantInClickHouse(int index) {
        return functions.isConstantInClickHouse(get(index));
    }

    public String constantText(int index) {
        return constant(get(index)).toString();
    }

    public long constantLong(int index) {
        return (Long) constant(get(index));
    }

    /** Calls another function, with all the rules that hold for a user's call. */
    public Term call(String function, Term... arguments) {
        return functions.call(function, List.of(arguments));
    }

    public Term call(String function, List<Term> arguments) {
        return functions.call(function, arguments);
    }

    public PenstockException illegalTypes() {
        return new PenstockException(
                ILLEGAL_TYPE_OF_ARGUMENT,
                "Illegal types of the arguments of function " + name + ": "
                        + types().stream().map(Type::toString).collect(joining(", ")));
    }
}
