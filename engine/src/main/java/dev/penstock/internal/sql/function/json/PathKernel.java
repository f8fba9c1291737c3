package dev.penstock.internal.sql.function.json;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.KernelRunner;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/** Cuts the value of a path, as a Dynamic, out of its bucket. */
public record PathKernel(String path) implements ColumnKernel {
    /** The path's bucket. Given the name of a struct's field, DuckDB reads only that column of a part. */
    public Term bucketOf(Term document) {
        int index = JsonBuckets.bucketOf(path);
        return document instanceof Constant constant && constant.value() != null
                ? Casts.element(Terms.retypedKeepingConstant(document, JsonType.LAYOUT), index)
                : Terms.sql(
                        SimpleType.STRING,
                        "struct_extract({0}, '" + JsonType.LAYOUT.elementName(index) + "')",
                        document);
    }

    /** The result does not depend on a zone, so the call has this very kernel, by which it can be recognized. */
    public Term call(Type type, Term bucket) {
        KernelCall call = new KernelCall(type, List.of(bucket), this);
        return bucket instanceof Constant ? new Constant(type, KernelRunner.evaluate(call)) : call;
    }

    @Override
    public Column compute(KernelInput input) {
        Bytes marker = JsonBuckets.marker(path);
        return Kernels.bytesToSlice((data, from, to) -> {
                    int found = Ascii.indexOf(data, from, to, marker);
                    int start = found + marker.length();
                    return found < 0
                            ? Kernels.slice(from, from)
                            : Kernels.slice(start, JsonBuckets.valueEnd(data, start, to));
                })
                .compute(input);
    }
}
