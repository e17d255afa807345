package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Facts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;

/**
 * Names each number that has no unit and is unlikely in the one that it gets, in the log at startup and under advice. It
 * stays in force as it is, since it is legal. Writing any unit ends the warning.
 */
public final class BareNumberCheck implements SmartInitializingSingleton {
    private static final Pattern BARE = Pattern.compile("\\d+(\\.\\d*)?|\\.\\d+");

    /** Fewer cores than this are more likely a limit for a larger machine than a percentage. */
    private static final int LEAST_LIKELY_PERCENT = 10;

    private final PropertiesInForce properties;
    private final Advisor advisor;

    /** What a number is taken for, how to say so, and what was more likely meant. */
    private record Doubt(String takenAs, String confirmed, String likely) {}

    public BareNumberCheck(PropertiesInForce properties, Advisor advisor) {
        this.properties = properties;
        this.advisor = advisor;
    }

    @Override
    public void afterSingletonsInstantiated() {
        advisor.add(Topic.SETUP, this::findings);
    }

    private List<Advice> findings(Facts facts) {
        List<Advice> findings = new ArrayList<>();
        properties.get().written().forEach(written -> {
            ConfigurationPropertyName name = PropertyNames.nameOf(written.name());
            String text = written.text();
            Doubt doubt = BARE.matcher(text).matches() ? doubt(name, new BigDecimal(text), facts) : null;
            if (doubt != null) {
                findings.add(new Advice(
                        name.toString(),
                        name + " has no unit, so it means " + text + " " + doubt.takenAs + ".",
                        "You probably meant " + doubt.likely + ". If not, write " + doubt.confirmed + ".",
                        overrideOf(name, doubt.likely)));
            }
        });
        return findings;
    }

    /** The page offers to apply these, so a key that takes a restart has none. */
    private Map<String, String> overrideOf(ConfigurationPropertyName name, String value) {
        return properties.accepts(Map.of(name, value)) ? Map.of(PropertyNames.keyOf(name), value) : Map.of();
    }

    private static @Nullable Doubt doubt(ConfigurationPropertyName name, BigDecimal number, Facts facts) {
        double value = number.doubleValue();
        if (value == 0) {
            return null;
        }
        return switch (name.getLastElement(Form.UNIFORM)) {
            case "targetcpu" ->
                value < 1 ? cores(number, plain(number.movePointRight(2)) + "%") : tooManyCores(number, facts);
            case "cpulimit" -> tooManyCores(number, facts);
            case "memorylimit", "taskmemory", "allocationpersecond", "queuebytes" ->
                value < 65_536 ? other(number, "bytes", "B", "MB") : null;
            case "readahead" -> value < 1024 ? other(number, "bytes", "B", "KB") : null;
            case "maxwait" -> value < 10 ? other(number, "milliseconds", "ms", "s") : null;
            case "abandonafter", "heapwait", "shutdowngraceperiod" ->
                value < 100 ? other(number, "milliseconds", "ms", "s") : null;
            default -> null;
        };
    }

    private static @Nullable Doubt tooManyCores(BigDecimal number, Facts facts) {
        double value = number.doubleValue();
        return value >= LEAST_LIKELY_PERCENT && value > facts.cpu().availableCores()
                ? cores(number, plain(number) + (value <= 100 ? "%" : "m"))
                : null;
    }

    private static Doubt cores(BigDecimal number, String likely) {
        return new Doubt("cores", plain(number.movePointRight(3)) + "m", likely);
    }

    private static Doubt other(BigDecimal number, String takenAs, String unit, String likelyUnit) {
        return new Doubt(takenAs, plain(number) + unit, plain(number) + likelyUnit);
    }

    private static String plain(BigDecimal number) {
        return number.stripTrailingZeros().toPlainString();
    }
}
