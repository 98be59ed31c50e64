package lib.text;

public class Format {
    static final String UNIT = lib.deep.Digits.unit();

    public static String of(int number) {
        return lib.deep.Digits.of(number) + UNIT;
    }
}
