package dev.penstock.internal.base.dynamic;

import com.google.common.collect.ObjectArrays;
import com.google.common.collect.Sets;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.base.type.JsonType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves the values of some paths from the buckets of a JSON column to columns of their own, and back. */
public final class ShreddedDocuments {
    /** @param index the path's position in the list of paths */
    private record Member(int index, ShreddedPath path, Bytes marker, Bytes header) {}

    private final List<ShreddedPath> paths;

    /** The paths of each bucket, in the bucket's order. */
    private final Member[][] members = new Member[JsonType.BUCKETS][0];

    /** The paths are those of one column, in {@link ShreddedPath#ORDER}. */
    public ShreddedDocuments(List<ShreddedPath> paths) {
        this.paths = paths;
        for (int i = 0; i < paths.size(); i++) {
            ShreddedPath each = paths.get(i);
            int bucket = JsonBuckets.bucketOf(each.path());
            members[bucket] = ObjectArrays.concat(
                    members[bucket],
                    new Member(i, each, JsonBuckets.marker(each.path()), DynamicValues.header(each.type())));
        }
    }

    /**
     * Returns what is left of the documents, and then a Nullable column for each path.
     *
     * @param mixed is told of each path that has another type in some row. The workers may call it at once
     */
    public List<Column> shred(Column documents, Consumer<ShreddedPath> mixed, Workers workers) {
        List<NullableColumn> values =
                paths.stream().map(each -> NullableColumn.of(each.type())).toList();
        Column[] buckets = ((TupleColumn) documents).elements().toArray(Column[]::new);
        workers.forEach(buckets.length, i -> {
            if (members[i].length > 0) {
                buckets[i] = shred((BytesColumn) buckets[i], members[i], values, mixed);
            }
        });
        return Stream.<Column>concat(Stream.of(new TupleColumn(List.of(buckets))), values.stream())
                .toList();
    }

    private static BytesColumn shred(
            BytesColumn bucket, Member[] members, List<NullableColumn> values, Consumer<ShreddedPath> mixed) {
        byte[] data = bucket.data();
        BytesColumn left = BytesColumn.withCapacity(bucket.size(), 0);
        Set<Member> withOtherType = Sets.newIdentityHashSet();
        for (int row = 0; row < bucket.size(); row++) {
            int rowEnd = bucket.end(row);
            for (int at = bucket.start(row); at < rowEnd; ) {
                int entry = at;
                Member member = memberAt(members, data, at, rowEnd);
                int start = at + (member == null ? 1 : member.marker().length());
                at = JsonBuckets.valueEnd(data, start, rowEnd);
                if (member != null && startsWith(data, start, at, member.header())) {
                    DynamicValues.read(
                            member.path().type(),
                            data,
                            start,
                            at,
                            values.get(member.index()).values());
                } else {
                    left.write(data, entry, at);
                    if (member != null) {
                        withOtherType.add(member);
                    }
                }
            }
            for (Member member : members) {
                if (values.get(member.index()).size() == row) {
                    values.get(member.index()).addNull();
                }
            }
            left.endValue();
        }
        withOtherType.forEach(member -> mixed.accept(member.path()));
        return left;
    }

    private static @Nullable Member memberAt(Member[] members, byte[] data, int from, int to) {
        for (Member member : members) {
            if (startsWith(data, from, to, member.marker())) {
                return member;
            }
        }
        return null;
    }

    private static boolean startsWith(byte[] data, int from, int to, Bytes prefix) {
        return to - from >= prefix.length()
                && Arrays.equals(data, from, from + prefix.length(), prefix.array(), 0, prefix.length());
    }

    /** Undoes {@link #shred}, whose result it takes. */
    public TupleColumn assemble(List<Column> shredded) {
        List<Column> buckets = new ArrayList<>(((TupleColumn) shredded.get(0)).elements());
        for (int i = 0; i < buckets.size(); i++) {
            if (members[i].length > 0) {
                buckets.set(
                        i, assemble((BytesColumn) buckets.get(i), members[i], shredded.subList(1, shredded.size())));
            }
        }
        return new TupleColumn(buckets);
    }

    private static BytesColumn assemble(BytesColumn left, Member[] members, List<Column> values) {
        byte[] data = left.data();
        return BytesColumn.of(left.size(), (row, bucket) -> {
            int at = left.start(row);
            for (Member member : members) {
                NullableColumn column = (NullableColumn) values.get(member.index());
                if (!column.isNull(row)) {
                    int place = JsonBuckets.placeOf(member.path().path(), data, at, left.end(row));
                    bucket.write(data, at, place);
                    at = place;
                    bucket.write(member.marker());
                    bucket.write(member.header());
                    DynamicValues.writeContent(member.path().type(), column.values(), row, bucket);
                }
            }
            bucket.write(data, at, left.end(row));
        });
    }
}
