package lib.deep;

public class Digits {
    public static String of(int number) {
        return Integer.toString(number);
    }

    public static String unit() {
        return "m";
    }
}
