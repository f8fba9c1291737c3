package dev.penstock.internal.table.scan;

import static dev.penstock.internal.base.type.IntegerType.UINT64;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.Operator;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.prune.RowGroups;
import dev.penstock.internal.table.query.QueryContext;
import java.util.List;
import java.util.function.Function;

/**
 * The virtual columns of one scan of some parts, such as {@code _part}.
 *
 * @param position the sequence of the scan, which has the index of a row's part and the row's place in it
 */
record VirtualColumns(Table table, List<RowGroups> parts, Variable position, QueryContext context) {
    private static final Type NAME = new LowCardinalityType(SimpleType.STRING);
    static final List<Field> FIELDS = List.of(
            new Field("_part", NAME),
            new Field("_partition_id", NAME),
            SampledInput.FACTOR,
            new Field("_part_offset", UINT64),
            new Field("_block_number", UINT64),
            new Field("_table", NAME),
            new Field("_database", NAME));

    Term term(String column) {
        return switch (column) {
            case "_part" -> ofPart(NAME, part -> Bytes.of(part.name()));
            case "_partition_id" ->
                ofPart(NAME, part -> Bytes.of(part.partition().id()));
            case "_part_offset" ->
                BasicTerms.rawCast(
                        UINT64, BasicTerms.arithmetic(position, Operator.MODULO, Constant.of(1L << PartScan.ROW_BITS)));
            case "_block_number" -> ofPart(UINT64, this::blockNumber);
            case "_table" -> new Constant(NAME, Bytes.of(table.name().table()));
            case "_database" -> new Constant(NAME, Bytes.of(table.name().requireDatabase()));
            default -> new Constant(SampledInput.FACTOR.type(), 1.0);
        };
    }

    /** A merge keeps only the first number of its parts, as ClickHouse's does unless it is told to store each row's. */
    private long blockNumber(Part part) {
        if (part.firstBlock() != part.lastBlock()
                && context.storages().mergeTree(table).orElseThrow().settings().get(MergeTree.KEEPS_BLOCK_NUMBERS)) {
            throw PenstockException.unsupported("With enable_block_number_column, _block_number of merged rows");
        }
        return part.firstBlock();
    }

    private Term ofPart(Type type, Function<Part, Object> value) {
        List<Object> values = parts.stream().map(RowGroups::part).map(value).toList();
        return BasicTerms.elementAt(
                type,
                new Constant(new ArrayType(type.bare()), values),
                BasicTerms.shiftRight(position, PartScan.ROW_BITS));
    }
}
