package dev.penstock.internal.sql.analyze;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.penstock.spi.ErrorCode.UNKNOWN_FUNCTION;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.analyze.step.LiteralConstants;
import dev.penstock.internal.sql.analyze.step.SelectStage;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.ClusterFunction;
import dev.penstock.internal.sql.context.KafkaTableFunction;
import dev.penstock.internal.sql.context.NumbersInput;
import dev.penstock.internal.sql.context.PlanInput;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.context.TablePattern;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation.Numbers;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.NamedArgument;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One call of a table function. */
record TableFunctions(FunctionCall call, OuterScope surroundings) {
    /** Only these are dispatched, in any case of letters. {@code system.table_functions} lists them. */
    static final List<String> NAMES = List.of(
            "numbers",
            "numbers_mt",
            "zeros",
            "zeros_mt",
            "generateSeries",
            "generate_series",
            "values",
            "SQLStandardValues",
            "dictionary",
            "format",
            "merge",
            "cluster",
            "clusterAllReplicas",
            "input",
            "kafka",
            "kafkaSample",
            "kafkaTopics",
            "file",
            "url",
            "s3");

    /** The endless system tables, such as system.numbers. */
    static Optional<TableInput> systemTable(TableName name) {
        return Optional.ofNullable(
                switch (name.toString()) {
                    case "system.numbers", "system.numbers_mt" -> series("number", 0, Long.MAX_VALUE, 1);
                    case "system.zeros", "system.zeros_mt" -> zeros(Long.MAX_VALUE);
                    default -> null;
                });
    }

    TableInput open(FromSource.FunctionSource source) {
        boolean isBuiltIn = NAMES.stream().anyMatch(call.name()::equalsIgnoreCase);
        return switch (isBuiltIn ? call.name().toLowerCase(Locale.ROOT) : "") {
            case "numbers", "numbers_mt" -> {
                List<Long> given = counts(0, 3, "[[first,] count [, step]]");
                long count = given.isEmpty() ? Long.MAX_VALUE : given.get(Math.min(1, given.size() - 1));
                yield series("number", given.size() > 1 ? given.get(0) : 0, count, given.size() > 2 ? given.get(2) : 1);
            }
            case "zeros", "zeros_mt" -> zeros(counts(1, 1, "count").get(0));
            case "generateseries", "generate_series" -> {
                List<Long> given = counts(2, 3, "first, last [, step]");
                long count = Math.max(0, Math.min(Long.MAX_VALUE - 1, given.get(1) - given.get(0)) + 1);
                yield series("generate_series", given.get(0), count, given.size() > 2 ? given.get(2) : 1);
            }
            case "values" ->
                values(call.arguments().size() > 1 ? structure(call.arguments().get(0)) : Optional.empty());
            case "format" -> format();
            case "dictionary" -> dictionary();
            case "sqlstandardvalues" -> values(Optional.empty());
            case "merge" ->
                surroundings
                        .context()
                        .openMerge(TablePattern.of(
                                call.arguments(), surroundings.context().currentDatabase(), this::text));
            case "cluster", "clusterallreplicas" ->
                surroundings
                        .context()
                        .openCluster(ClusterFunction.of(
                                call, source.isFinal(), surroundings.context().currentDatabase(), this::name));
            case "input" -> {
                requireArguments(1, 1, "'structure'");
                yield new PlanInput(surroundings.insertedData());
            }
            case "kafka" -> kafka(KafkaTableFunction.Kind.MESSAGES);
            case "kafkasample" -> kafka(KafkaTableFunction.Kind.SAMPLE);
            case "kafkatopics" -> kafka(KafkaTableFunction.Kind.TOPICS);
            case "file", "url", "s3" ->
                surroundings
                        .context()
                        .openFiles(new FileCallReader(this).read(Optional.ofNullable(source.insertedColumns())));
            default ->
                surroundings
                        .context()
                        .openView(
                                TableName.ofDotted(call.name())
                                        .in(surroundings.context().currentDatabase()),
                                this::parameters)
                        .orElseThrow(() -> new PenstockException(
                                UNKNOWN_FUNCTION,
                                "Table function " + SqlQuoting.name(call.name()) + " does not exist or is not supported"
                                        + Suggestions.hint(call.name(), NAMES)));
        };
    }

    private Map<String, Term> parameters() {
        Map<String, Term> values = new HashMap<>();
        for (Expression argument : call.arguments()) {
            if (!(argument instanceof FunctionCall pair
                    && pair.name().equals("equals")
                    && pair.arguments().size() == 2
                    && pair.arguments().get(0) instanceof Expression.Identifier name)) {
                throw argument.place().error(BAD_ARGUMENTS, "Give a view's parameter as name = value");
            }
            values.put(name.dotted(), term(pair.arguments().get(1)));
        }
        return values;
    }

    private void requireArguments(int least, int most, String usage) {
        if (call.arguments().size() < least || call.arguments().size() > most) {
            throw usage(usage);
        }
    }

    private PenstockException usage(String arguments) {
        return new PenstockException(
                NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Table function " + call.name() + " takes (" + arguments + ")");
    }

    private TableInput dictionary() {
        requireArguments(1, 1, "'name'");
        String name = name(call.arguments().get(0));
        AnalysisContext context = surroundings.context();
        // This refuses a table of any other kind.
        context.dictionary(name);
        return context.open(TableName.ofDotted(name).in(context.currentDatabase()), false);
    }

    private TableInput format() {
        requireArguments(2, 3, "format, 'structure', 'data'");
        List<Expression> arguments = call.arguments();
        String structure = arguments.size() > 2 ? name(arguments.get(1)) : "auto";
        if (structure.equals("auto")) {
            throw new PenstockException(
                    NOT_IMPLEMENTED,
                    "Table function format does not infer columns. Give them, as in format(CSV, 'id UInt64, name String', '1,a')");
        }
        List<Field> fields = fields(structure)
                .orElseThrow(() -> arguments
                        .get(1)
                        .place()
                        .error(BAD_ARGUMENTS, "Expected the names and types of columns, and nothing else"));
        return new PlanInput(Plan.scanning(
                fields,
                InlineData.decode(name(arguments.get(0)), fields, bytes(arguments.get(2)), surroundings.context())));
    }

    private TableInput kafka(KafkaTableFunction.Kind kind) {
        Map<String, Literal> client = new HashMap<>();
        List<Expression> arguments = new ArrayList<>();
        for (Expression argument : call.arguments()) {
            NamedArgument.of(argument)
                    .ifPresentOrElse(
                            named -> client.put(named.name().dotted(), named.value()), () -> arguments.add(argument));
        }
        boolean listsTopics = kind == KafkaTableFunction.Kind.TOPICS;
        if (listsTopics ? arguments.size() != 1 : arguments.size() < 2 || arguments.size() > 4) {
            throw usage("'broker' or collection" + (listsTopics ? "" : ", 'topic' [, 'format' [, 'structure']]")
                    + " [, setting = 'value' ...]");
        }
        Optional<String> collection = bareName(arguments.get(0));
        IntFunction<Optional<String>> given = index ->
                arguments.stream().skip(index).findFirst().map(this::text).filter(text -> !text.equals("auto"));
        return surroundings
                .context()
                .openTopic(new KafkaTableFunction(
                        kind,
                        collection.orElseGet(() -> text(arguments.get(0))),
                        collection.isPresent(),
                        new SettingsClause(client),
                        listsTopics ? "^.+" : text(arguments.get(1)),
                        given.apply(2),
                        given.apply(3)));
    }

    /** A name may be written without quotes, unless WITH defines it. */
    String name(Expression argument) {
        return bareName(argument).orElseGet(() -> text(argument));
    }

    Optional<String> bareName(Expression argument) {
        return argument instanceof Expression.Identifier given
                        && !surroundings.expressions().containsKey(given.dotted())
                ? Optional.of(given.dotted())
                : Optional.empty();
    }

    String text(Expression argument) {
        return bytes(argument).toString();
    }

    private Bytes bytes(Expression argument) {
        Term term = term(argument);
        if (term.traits().isConstant()
                && term.type().bare().isText()
                && surroundings.context().evaluate(term) instanceof Bytes text) {
            return text;
        }
        throw argument.place().error(BAD_ARGUMENTS, "Expected a constant string");
    }

    private List<Long> counts(int least, int most, String usage) {
        requireArguments(least, most, usage);
        return call.arguments().stream()
                .map(argument -> LiteralConstants.count(
                        argument, term(argument), surroundings.context(), ILLEGAL_TYPE_OF_ARGUMENT))
                .toList();
    }

    private static TableInput series(String column, long first, long span, long step) {
        if (step == 0) {
            throw new PenstockException(BAD_ARGUMENTS, "The step of a series cannot be 0");
        }
        return new NumbersInput(column, first, span, step);
    }

    private static TableInput zeros(long count) {
        return new PlanInput(Plan.of(
                new Numbers(Variable.fresh(UINT64), 0, count), List.of("zero"), List.of(Constant.defaultOf(UINT8))));
    }

    /** The first of several arguments may declare the columns. Otherwise they are c1, c2 and so on. */
    private TableInput values(Optional<List<Field>> declared) {
        List<Expression> arguments = call.arguments();

        List<List<Term>> rows = arguments.stream()
                .skip(declared.isPresent() ? 1 : 0)
                .map(row -> cells(
                        row,
                        declared.filter(fields ->
                                        fields.size() == 1 && fields.get(0).type() instanceof TupleType)
                                .isPresent()))
                .toList();
        int width =
                declared.map(List::size).orElse(rows.isEmpty() ? 0 : rows.get(0).size());
        if (rows.isEmpty() || rows.stream().anyMatch(row -> row.size() != width)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Table function values needs rows that each have a value for every column");
        }
        List<Field> fields = declared.orElseGet(() -> IntStream.range(0, width)
                .mapToObj(i -> new Field(
                        "c" + (i + 1),
                        Supertypes.of(
                                rows.stream().map(row -> row.get(i).type()).toList())))
                .toList());
        List<Column> columns = IntStream.range(0, width)
                .mapToObj(i -> column(
                        fields.get(i).type(),
                        rows.stream().map(row -> row.get(i)).toList()))
                .toList();
        return new PlanInput(Plan.scanning(fields, new Block(columns, rows.size())));
    }

    private static Optional<List<Field>> structure(Expression argument) {
        return argument instanceof Literal literal && literal.value() instanceof Bytes text
                ? fields(text.toString())
                : Optional.empty();
    }

    private static Optional<List<Field>> fields(String text) {
        try {
            TupleType tuple = (TupleType) Parser.type("Tuple(" + text + ")");
            return Optional.of(tuple).filter(TupleType::isNamed).map(TupleType::fields);
        } catch (PenstockException e) {
            // As in ClickHouse, a string that declares no columns is the first row.
            if (e.errorCode() == NOT_IMPLEMENTED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private List<Term> cells(Expression row, boolean isOneTuple) {
        return !isOneTuple && row instanceof FunctionCall tuple && tuple.name().equals("tuple")
                ? tuple.arguments().stream().map(this::term).toList()
                : List.of(term(row));
    }

    /** Builds a column from constant expressions, evaluating all of them in one plan. */
    private Column column(Type type, List<Term> cells) {
        List<Term> converted = cells.stream().map(cell -> Casts.to(type, cell)).toList();
        List<Term> computed =
                converted.stream().filter(cell -> !(cell instanceof Constant)).toList();
        Term list = BasicTerms.array(new ArrayType(type), computed);
        Iterator<?> values = (computed.isEmpty()
                        ? List.of()
                        : (List<?>) requireNonNull(surroundings.context().evaluate(list)))
                .iterator();
        Column column = Column.of(type);
        converted.forEach(cell -> column.append(cell instanceof Constant constant ? constant.value() : values.next()));
        return column;
    }

    private Term term(Expression expression) {
        return new ExpressionResolver(
                        surroundings.uncorrelated(), FromColumns.of(List.of()), new Aliases(Stream.of(expression)))
                .resolve(expression, SelectStage.ROW)
                .term();
    }
}
