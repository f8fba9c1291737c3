package dev.penstock.internal.sql.function;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.format.text.JsonPrinters;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.sql.plan.KernelRunner;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Calls a function whose argument is a Dynamic or a Variant. The call is bound once for each type that the argument may
 * hold, and each row takes the branch of its own type. A row whose type the function does not take is an error.
 */
final class DynamicArgumentDispatch {
    /** These functions take a Dynamic as it is. */
    private static final Pattern TAKES_DYNAMIC = Pattern.compile(
            "CAST|if|multiIf|array|tuple|map|materialize|identity|ignore|indexHint|toTypeName|toNullable"
                    + "|assumeNotNull|isConstant|toString|arrayWithConstant|arrayPush(Back|Front)"
                    + "|(dynamic|variant)(Type|Element)|isDynamicElementInSharedData"
                    + "|to(U?Int\\d+|Float\\d+|Decimal\\d+|Bool|UUID|IPv[46]|Date|Date32|DateTime|DateTime64)");

    /** For a Variant, ClickHouse hashes the bytes that it has in memory, and not the value. */
    private static final Pattern HASHES_LAYOUT = Pattern.compile("(?!int).*Hash.*|halfMD5|farmFingerprint64|xxh3.*");

    /** The branches of a Dynamic. A value of a narrower type takes the branch that {@link #widened} gives. */
    private static final List<Type> BRANCHES = Stream.concat(
                    Stream.of(
                            STRING,
                            INT64,
                            UINT64,
                            FLOAT64,
                            SimpleType.BOOL,
                            SimpleType.DATE,
                            DateTimeType.DATE_TIME,
                            new DateTime64Type(9, null),
                            SimpleType.UUID,
                            JsonType.JSON),
                    Stream.of(
                                    STRING.nullable(),
                                    INT64.nullable(),
                                    FLOAT64.nullable(),
                                    JsonType.JSON.nested(),
                                    DynamicType.DYNAMIC)
                            .<Type>map(ArrayType::new))
            .toList();

    /**
     * The branches multiply with each such argument. The elements of a branch's array count too, or arithmetic on an
     * Array(Dynamic) would branch without end.
     */
    private static final int MOST_ARGUMENTS = 2;

    private static final int NULL_BRANCH = -1;
    private static final int NO_BRANCH = -2;

    private final ScalarCallResolver functions;
    private final String name;
    private final @Nullable LambdaArgument lambda;

    /** @param name the function's canonical name */
    DynamicArgumentDispatch(ScalarCallResolver functions, String name, @Nullable LambdaArgument lambda) {
        this.functions = functions;
        this.name = name;
        this.lambda = lambda;
    }

    /** Empty if the function's own definition takes these arguments. */
    Optional<Term> bind(List<Term> arguments) {
        boolean isComparison = name.matches("(less|greater)(OrEquals)?");
        if (isComparison || (name.matches("least|greatest|array(Reverse)?Sort") && lambda == null)) {
            arguments.stream()
                    .filter(argument -> !argument.type().isDynamic()
                            && !(isComparison && argument.type().bare() instanceof JsonType))
                    .forEach(argument -> Types.requireOrder(argument.type(), ILLEGAL_TYPE_OF_ARGUMENT));
        }
        if (arguments.stream().noneMatch(argument -> argument.type().isDynamic())
                || TAKES_DYNAMIC.matcher(name).matches()) {
            return Optional.empty();
        }
        List<Term> shared = arguments.stream()
                .map(argument -> argument instanceof Constant || argument instanceof Subplan
                        ? argument
                        : new Argument(argument.type(), argument))
                .toList();
        Term body = switch (name) {
            case "isNull" -> isNull(shared.get(0));
            case "isNotNull" -> BasicTerms.not(isNull(shared.get(0)));
            case "isNullable" -> new Constant(UINT8, 1L);
            case "coalesce", "ifNull" -> coalesce(shared);
            case "toJSONString" -> json(shared.get(0));
            case "concat" ->
                functions.call(
                        name,
                        shared.stream()
                                .map(term -> term.type().isDynamic() ? cast(STRING.nullable(), term) : term)
                                .toList());
            default ->
                name.matches("to.*OrDefault|toInterval.*|toUnixTimestamp|has")
                        ? withoutNulls(shared)
                        : dispatch(shared);
        };
        // Only toJSONString has a kernel of its own here that reads settings, which rules learn from the call's name.
        return Optional.of(Call.of(name.equals("toJSONString") ? name : "", body.type(), shared, body));
    }

    private static Term isNull(Term value) {
        return DynamicKernel.call(
                UINT8,
                value,
                input -> LongColumn.of(input.rowCount(), row -> input.strings(0).length(row) == 0 ? 1 : 0),
                plain -> new Constant(UINT8, 0L));
    }

    private Term json(Term value) {
        ValuePrinter printer =
                JsonPrinters.flat(value.type(), functions.environment().settings());
        Term text = Terms.kernel(
                STRING,
                input -> BytesColumn.of(input.rowCount(), (row, output) -> printer.print(input.column(0), row, output)),
                value);
        return Terms.sql(STRING.nullable(), "CASE WHEN {0} <> '' THEN {1} END", value, text);
    }

    private Term coalesce(List<Term> arguments) {
        Type type = Supertypes.find(arguments.stream().map(Term::type).toList()).orElse(DynamicType.DYNAMIC);
        return Terms.sql(
                type,
                "coalesce(" + Terms.holes(arguments.size(), "nullif({%d}, '')", ", ") + ", '')",
                arguments.stream().map(argument -> cast(type, argument)).toList());
    }

    /** These functions give their default for NULL, as a CAST does. */
    private Term withoutNulls(List<Term> arguments) {
        Term result = dispatch(arguments);
        Type type = result.type().bare();
        Term fallback = name.endsWith("OrDefault")
                ? callWith(arguments, arguments.get(0), Constant.defaultOf(STRING.nullable()))
                : Constant.defaultOf(type);
        return type.isDynamic() ? result : BasicTerms.coalesce(type, result, fallback);
    }

    private Term dispatch(List<Term> arguments) {
        List<Term> dynamic =
                arguments.stream().filter(term -> term.type().isDynamic()).toList();
        Term value = dynamic.get(0);
        if (functions.branchDepth() + dynamic.size() > MOST_ARGUMENTS
                || name.matches("(?i)(global)?(not)?in|and|or|xor|nullIf|byteSize")
                || (value.type() instanceof VariantType
                        && HASHES_LAYOUT.matcher(name).matches())) {
            throw new PenstockException(ILLEGAL_TYPE_OF_ARGUMENT, refusal("these arguments of " + value.type()));
        }
        List<Type> types = value.type() instanceof VariantType variant
                ? variant.members().stream().map(Type::bare).toList()
                : BRANCHES;
        ToIntFunction<Type> branchOf =
                value.type() instanceof VariantType ? types::indexOf : type -> types.indexOf(widened(type));
        Map<Integer, Term> branches = new LinkedHashMap<>();
        List<PenstockException> refusals = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            try {
                branches.put(i, callWith(arguments, value, narrowed(value, branchOf, i, types.get(i))));
            } catch (PenstockException e) {
                refusals.add(e);
            }
        }
        if (branches.isEmpty()) {
            throw refusals.get(0);
        }
        Type type = resultType(branches.values(), value.type());
        branches.put(
                NULL_BRANCH,
                name.contains("DistinctFrom") ? callWith(arguments, value, Constant.NULL) : Constant.defaultOf(type));
        List<Term> operands = new ArrayList<>(List.of(
                DynamicKernel.call(
                        INT64,
                        value,
                        input -> branchNumbers(input.strings(0), branchOf),
                        plain -> Constant.of(branchNumber(plain.type(), branchOf))),
                Terms.failure(
                        type,
                        ILLEGAL_TYPE_OF_ARGUMENT,
                        refusal("the type that a " + value.type() + " has in one of the rows"))));
        StringBuilder sql = new StringBuilder("CASE {0}");
        branches.forEach((number, result) -> {
            sql.append(" WHEN ")
                    .append(number)
                    .append(" THEN {")
                    .append(operands.size())
                    .append('}');
            operands.add(cast(type, result));
        });
        Term number = operands.get(0);
        return Terms.let(number, once -> {
            operands.set(0, once);
            return Terms.sql(type, sql + " ELSE {1} END", operands);
        });
    }

    private String refusal(String what) {
        return "Function " + name + " cannot take " + what
                + ". Choose one type, as in doc.path.:Int64, or convert the value with CAST";
    }

    private Term callWith(List<Term> arguments, Term replaced, Term replacement) {
        List<Term> changed = new ArrayList<>(arguments);
        changed.set(arguments.indexOf(replaced), replacement);
        return functions.inBranch().call(name, lambda, changed);
    }

    /** The value as the type of a branch, and NULL or empty in the rows of other branches. */
    private Term narrowed(Term value, ToIntFunction<Type> branchOf, int branch, Type type) {
        Type result = type.nullable();
        KernelCall unwrap = Terms.find(KernelCall.class, List.of(cast(result, Variable.fresh(value.type()))))
                .get(0);
        Term own = DynamicKernel.call(
                result,
                value,
                input -> KernelRunner.compute(
                        unwrap, List.of(kept(input.strings(0), branchOf, branch)), input.rowCount()),
                plain ->
                        branchOf.applyAsInt(plain.type()) == branch ? cast(result, plain) : Constant.defaultOf(result));
        // A function that gives an array refuses a computed argument that may be NULL.
        return new Argument(own.type(), own);
    }

    private static BytesColumn kept(BytesColumn values, ToIntFunction<Type> branchOf, int branch) {
        LongColumn numbers = branchNumbers(values, branchOf);
        return BytesColumn.of(values.size(), (row, kept) -> {
            if (numbers.getLong(row) == branch) {
                kept.write(values, row);
            }
        });
    }

    private static LongColumn branchNumbers(BytesColumn values, ToIntFunction<Type> branchOf) {
        long[] numbers = new long[values.size()];
        Type last = SimpleType.NOTHING;
        int branch = NULL_BRANCH;
        for (int row = 0; row < numbers.length; row++) {
            Type type = values.length(row) == 0 ? null : DynamicValues.typeAt(values, row);
            if (type != null && !type.equals(last)) {
                last = type;
                branch = branchNumber(type, branchOf);
            }
            numbers[row] = type == null ? NULL_BRANCH : branch;
        }
        return new LongColumn(numbers);
    }

    private static int branchNumber(Type type, ToIntFunction<Type> branchOf) {
        int branch = branchOf.applyAsInt(type);
        return branch < 0 ? NO_BRANCH : branch;
    }

    private static Type widened(Type type) {
        if (type instanceof ArrayType array) {
            Type element = widened(array.element().bare());
            Type own = new ArrayType(element instanceof JsonType ? JsonType.JSON.nested() : element.nullable());
            return BRANCHES.contains(own) ? own : new ArrayType(DynamicType.DYNAMIC);
        }
        return switch (type.kind()) {
            case INTEGER -> type == UINT64 ? UINT64 : INT64;
            case FLOAT -> FLOAT64;
            case JSON -> JsonType.JSON;
            default -> type;
        };
    }

    /** The one type of all the branches, able to hold NULL, or else Dynamic. For a Variant, NULL may give an empty array. */
    private static Type resultType(Collection<Term> branches, Type argument) {
        List<Type> types = branches.stream()
                .map(branch -> branch.type().bare())
                .filter(type -> type != SimpleType.NOTHING)
                .distinct()
                .toList();
        return types.size() == 1
                        && (argument instanceof VariantType || !types.get(0).isArrayOrMap())
                ? types.get(0).nullable()
                : DynamicType.DYNAMIC;
    }

    private Term cast(Type type, Term term) {
        return functions.call("CAST", List.of(term, Constant.of(type.toString())));
    }
}
