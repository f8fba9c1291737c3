package dev.penstock.internal.table.dictionary;

import com.google.common.base.CaseFormat;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.DictionaryStructure;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** What a dictionary's LAYOUT means. Every layout holds the whole source in memory, so the parameters that tune memory have no effect. */
public record DictionaryLayout(DictionaryDefinition definition) {
    private static final String COMPLEX = "COMPLEX_KEY_";
    private static final Pattern KNOWN = Pattern.compile(
            "FLAT|IP_TRIE|(" + COMPLEX + ")?(HASHED|SPARSE_HASHED|HASHED_ARRAY|RANGE_HASHED|CACHE|SSD_CACHE|DIRECT)");

    /** The most digits of a Decimal that fits 64 bits. */
    private static final int RANGE_DIGITS = 18;

    private String name() {
        return definition.layout().name();
    }

    /** As system.dictionaries spells it. */
    public String typeName() {
        return isTrie()
                ? "Trie"
                : CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, name()).replace("Ssd", "SSD");
    }

    boolean isDirect() {
        return name().endsWith("DIRECT");
    }

    /** ClickHouse asks the source for each key that such a dictionary lacks, so it must see new rows at once. */
    boolean followsSource() {
        return isDirect() || name().endsWith("CACHE");
    }

    private boolean isTrie() {
        return name().equals("IP_TRIE");
    }

    private boolean hasRanges() {
        return name().endsWith("RANGE_HASHED");
    }

    /** A simple key is a UInt64, however it is declared. */
    public DictionaryStructure structure() {
        List<Field> fields = new ArrayList<>(
                definition.key().stream().map(name -> column(name).field()).toList());
        if (fields.size() == 1
                && !name().startsWith(COMPLEX)
                && fields.get(0).type() instanceof IntegerType type
                && !type.signed()) {
            fields.set(0, new Field(fields.get(0).name(), IntegerType.UINT64));
        }
        definition.range().forEach(bound -> fields.add(column(bound).field()));
        definition.columns().stream()
                .filter(column -> !definition.key().contains(column.name())
                        && !definition.range().contains(column.name()))
                .forEach(column -> fields.add(column.field()));
        return new DictionaryStructure(
                List.copyOf(fields),
                definition.key().size(),
                matching(),
                parents().stream().findFirst());
    }

    private DictionaryStructure.Matching matching() {
        if (hasRanges()) {
            return switch (definition.layout().get("RANGE_LOOKUP_STRATEGY").orElse("min")) {
                case "min" -> DictionaryStructure.Matching.LEAST_RANGE;
                case "max" -> DictionaryStructure.Matching.GREATEST_RANGE;
                default -> throw incorrect("RANGE_LOOKUP_STRATEGY must be 'min' or 'max'");
            };
        }
        if (isTrie()) {
            return DictionaryStructure.Matching.LONGEST_PREFIX;
        }
        return name().equals("FLAT") || followsSource()
                ? DictionaryStructure.Matching.LAST_ROW
                : DictionaryStructure.Matching.FIRST_ROW;
    }

    private List<String> parents() {
        return definition.columns().stream()
                .map(ColumnDeclaration::name)
                .filter(name -> definition.optionsOf(name).flags().contains("HIERARCHICAL"))
                .toList();
    }

    ColumnDeclaration column(String name) {
        return definition.columns().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> incorrect(SqlQuoting.name(name) + " is not among the dictionary's columns"));
    }

    void check() {
        if (!KNOWN.matcher(name()).matches()) {
            throw PenstockException.unsupported("The dictionary layout " + name());
        }
        if (isDirect() && definition.lifetime() != null) {
            throw new PenstockException(ErrorCode.BAD_ARGUMENTS, "The layout " + name() + " takes no LIFETIME");
        }
        if (!isDirect() && definition.lifetime() == null) {
            throw incorrect("The layout " + name() + " needs a LIFETIME");
        }
        if (hasRanges() == definition.range().isEmpty()) {
            throw incorrect("RANGE(MIN column MAX column) and the layout RANGE_HASHED need each other");
        }
        DictionaryStructure structure = structure();
        Type key = structure.fields().get(0).type();
        if (isTrie()
                && (structure.keyCount() > 1 || !key.withoutLowCardinality().equals(SimpleType.STRING))) {
            throw incorrect("The key of the layout IP_TRIE must be one String");
        }
        if (hasRanges()) {
            checkRange(
                    column(definition.range().get(0)).field().type().bare(),
                    column(definition.range().get(1)).field().type().bare());
        }
        for (String parent : parents()) {
            if (parents().size() > 1
                    || hasRanges()
                    || structure.keyCount() > 1
                    || !key.isInteger()
                    || !column(parent).field().type().bare().isInteger()) {
                throw incorrect(
                        "One attribute can be HIERARCHICAL. It and the key must each be one integer, without a RANGE");
            }
        }
    }

    private static void checkRange(Type minimum, Type maximum) {
        if (!minimum.equals(maximum)) {
            throw incorrect("The bounds of a RANGE must have one type, not " + minimum + " and " + maximum);
        }
        boolean fits = minimum instanceof DecimalType decimal
                ? decimal.precision() <= RANGE_DIGITS
                : Column.of(minimum) instanceof LongColumn || minimum.kind() == TypeKind.FLOAT;
        if (!fits) {
            throw PenstockException.unsupported("A RANGE of " + minimum);
        }
    }

    private static PenstockException incorrect(String message) {
        return new PenstockException(ErrorCode.INCORRECT_DICTIONARY_DEFINITION, message);
    }
}
