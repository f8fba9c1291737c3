package dev.penstock.internal.exec.shred;

import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.DynamicKernel;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.json.PathKernel;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The two columns that carry one path from the scans up to the node that reads it.
 *
 * @param plain the values that are stored under their own type. It is NULL in all other rows
 * @param rest the path's Dynamic in those other rows
 * @param hasRest false if {@code rest} is NULL in every row, so that no bucket need be read
 */
record ShreddedPathColumns(PathKernel path, Variable plain, Variable rest, boolean hasRest) {
    /** A source is a term that gives the document. Empty if none of them assembles it. */
    static Optional<ShreddedPathColumns> of(PathKernel path, Type dynamic, List<Term> sources) {
        if (sources.stream().allMatch(source -> DocumentAssemblyCall.of(source).isEmpty())) {
            return Optional.empty();
        }
        // Where parts differ in the path's type, the oldest decides, which is mostly the largest.
        Type type = sources.stream()
                .flatMap(source -> DocumentAssemblyCall.of(source).flatMap(assembly -> assembly.column(path)).stream())
                .map(Term::type)
                .findFirst()
                .orElse(SimpleType.STRING.nullable());
        ShreddedPathColumns columns =
                new ShreddedPathColumns(path, Variable.fresh(type), Variable.fresh(dynamic), false);
        boolean hasRest = sources.stream()
                .anyMatch(source -> !(columns.from(source).get(1).term() instanceof Constant));
        return Optional.of(new ShreddedPathColumns(path, columns.plain, columns.rest, hasRest));
    }

    /** Computes both columns in the node that has a source. */
    List<Assignment> from(Term source) {
        Optional<DocumentAssemblyCall> assembly = DocumentAssemblyCall.of(source);
        Term bucket = path.bucketOf(assembly.map(DocumentAssemblyCall::buckets).orElse(source));
        Term none = Constant.defaultOf(rest.type());
        Term inBucket = BasicTerms.ifElse(
                rest.type(), Terms.condition("{0} = ''", bucket), none, path.call(rest.type(), bucket));
        Term column = assembly.flatMap(each -> each.column(path)).orElse(null);
        if (column == null) {
            return assigned(Constant.defaultOf(plain.type()), inBucket);
        }
        Term other = assembly.orElseThrow().isMixed(path) ? inBucket : none;
        if (!column.type().equals(plain.type())) {
            return assigned(
                    Constant.defaultOf(plain.type()), either(column, value -> Casts.to(rest.type(), value), other));
        }
        return assigned(column, other instanceof Constant ? none : either(column, value -> none, other));
    }

    private List<Assignment> assigned(Term plainValue, Term restValue) {
        return List.of(new Assignment(plain, plainValue), new Assignment(rest, restValue));
    }

    List<Assignment> passedOn() {
        return assigned(plain, rest);
    }

    /** The path's value. */
    Term dynamic() {
        return either(plain, value -> Casts.to(rest.type(), value), restOrNull());
    }

    /** A function of the path's value. */
    Term applied(DynamicKernel kernel, Type type) {
        return either(plain, value -> kernel.ofPlain(type, value), kernel.of(type, restOrNull()));
    }

    private Term restOrNull() {
        return hasRest ? rest : Constant.defaultOf(rest.type());
    }

    /** Unlike coalesce, a CASE whose rows all take one branch keeps the dictionary of a vector. */
    private static Term either(Term column, UnaryOperator<Term> ofPresent, Term otherwise) {
        Term present = ofPresent.apply(Terms.retyped(column, column.type().bare()));
        if (otherwise instanceof Constant constant) {
            if (present instanceof Constant other && Objects.equals(other.value(), constant.value())) {
                return otherwise;
            }
            if (present instanceof Variable && constant.value() == null) {
                return Terms.retyped(present, otherwise.type());
            }
        }
        return BasicTerms.ifElse(otherwise.type(), BasicTerms.isNotNull(column), present, otherwise);
    }
}
