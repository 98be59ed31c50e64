namespace Post
{
    public struct Parcel
    {
        public int Grams;
        public Parcel(int grams) => Grams = grams;
        public static explicit operator int(Parcel parcel) => parcel.Grams;
        public static explicit operator long(Parcel parcel) => parcel.Grams * 1000L;
    }

    public class Crate<T>
    {
        public T Content;
        public Crate(T content) => Content = content;
        public Crate<U> Swap<U>(U other) => new Crate<U>(other);
    }

    public static class Scale
    {
        public static int Round(int grams) => grams / 5 * 5;
        public static long Round(long grams) => grams / 2 * 2;
        public static int Größe() => 3;
        public static int Count<A>(A a) => 1;

        // Without its count, `<bool, B, C>` has the bytes of two counted arguments.
        public static int Count<A, B, C>(A a, B b, C c) => 3;
    }
}
