package dev.penstock.internal.parts.parquet;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.TimeZones;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;

/** Infers columns from the schema of another writer's Parquet file. */
final class ParquetSchemaInference {

    private ParquetSchemaInference() {}

    static List<Field> of(ParquetSchemaNode group) {
        return group.children().stream()
                .map(child -> new Field(child.name(), type(child)))
                .toList();
    }

    private static Type type(ParquetSchemaNode node) {
        Type value = value(node);
        FieldRepetitionType repetition = node.element().getRepetition_type();
        if (repetition == FieldRepetitionType.REPEATED) {
            return new ArrayType(value);
        }
        return repetition == FieldRepetitionType.OPTIONAL && !value.isContainer() ? value.nullable() : value;
    }

    private static Type value(ParquetSchemaNode node) {
        if (node.children().isEmpty()) {
            return scalar(node.element())
                    .orElseThrow(() -> new PenstockException(
                            ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE,
                            "Parquet's field " + SqlQuoting.name(node.name())
                                    + " has a type that cannot be read. Give a structure without it"));
        }
        ParquetSchemaNode repeated = node.children().get(0);
        if (node.isList()) {
            return new ArrayType(
                    repeated.isListWrapper() ? type(repeated.children().get(0)) : value(repeated));
        }
        if (node.isMap() && repeated.children().size() == 2) {
            return new MapType(
                    value(repeated.children().get(0)), type(repeated.children().get(1)));
        }
        return TupleType.of(of(node));
    }

    /** A file may have the logical type, the converted type that came before it, or both. */
    private static Optional<Type> scalar(SchemaElement element) {
        LogicalType logical = element.isSetLogicalType() ? element.getLogicalType() : new LogicalType();
        ConvertedType converted = element.getConverted_type();
        if (logical.isSetTIME() || !element.isSetType()) {
            return Optional.empty();
        } else if (logical.isSetTIMESTAMP()) {
            TimeUnit unit = logical.getTIMESTAMP().getUnit();
            return Optional.of(time(unit.isSetMILLIS() ? 3 : unit.isSetMICROS() ? 6 : 9));
        } else if (logical.isSetDECIMAL()) {
            return Optional.of(new DecimalType(
                    logical.getDECIMAL().getPrecision(), logical.getDECIMAL().getScale()));
        } else if (logical.isSetINTEGER()) {
            return Optional.of(IntegerType.of(
                    logical.getINTEGER().getBitWidth(), logical.getINTEGER().isIsSigned()));
        } else if (logical.isSetUUID() || logical.isSetFLOAT16() || logical.isSetDATE()) {
            return Optional.of(
                    logical.isSetUUID()
                            ? SimpleType.UUID
                            : logical.isSetDATE() ? SimpleType.DATE32 : FloatType.FLOAT32);
        } else if (converted == null) {
            return Optional.of(physical(element));
        }
        return Optional.ofNullable(
                switch (converted) {
                    case DATE -> SimpleType.DATE32;
                    case TIMESTAMP_MILLIS -> time(3);
                    case TIMESTAMP_MICROS -> time(6);
                    case DECIMAL -> new DecimalType(element.getPrecision(), element.getScale());
                    case INT_8 -> IntegerType.INT8;
                    case INT_16 -> IntegerType.INT16;
                    case UINT_8 -> IntegerType.UINT8;
                    case UINT_16 -> IntegerType.UINT16;
                    case UINT_32 -> IntegerType.UINT32;
                    case UINT_64 -> IntegerType.UINT64;
                    case TIME_MILLIS, TIME_MICROS, INTERVAL -> null;
                    default -> physical(element);
                });
    }

    private static Type physical(SchemaElement element) {
        return switch (element.getType()) {
            case BOOLEAN -> SimpleType.BOOL;
            case INT32 -> IntegerType.INT32;
            case INT64 -> IntegerType.INT64;
            case INT96 -> time(9);
            case FLOAT -> FloatType.FLOAT32;
            case DOUBLE -> FloatType.FLOAT64;
            case BYTE_ARRAY -> SimpleType.STRING;
            case FIXED_LEN_BYTE_ARRAY -> new FixedStringType(element.getType_length());
        };
    }

    private static Type time(int scale) {
        return new DateTime64Type(scale, TimeZones.UTC);
    }
}
