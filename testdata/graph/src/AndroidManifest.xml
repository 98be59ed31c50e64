<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="app.shop"
    android:versionCode="42" android:versionName="1.5">
  <uses-sdk android:minSdkVersion="21" android:targetSdkVersion="29" />
  <uses-permission android:name="android.permission.INTERNET" />
  <uses-permission android:name="android.permission.CAMERA" />
  <application>
    <receiver android:name=".Start" />
    <service android:name="plugin.Greeter" />
  </application>
</manifest>
