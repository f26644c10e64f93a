from django.db import migrations

IMPORT, DATASET = 3, 4


class Migration(migrations.Migration):
    dependencies = [("catalog", "0007_change_log")]

    operations = [
        migrations.RunSQL(
            "INSERT INTO catalog_change (user_id, kind, subject, logged_at, decided_at) "
            "SELECT user_id, 'rating', CAST(movie_id AS text), removed_at, removed_at "
            "FROM catalog_ratingremoval ORDER BY removed_at",
            migrations.RunSQL.noop,
        ),
        migrations.DeleteModel("RatingRemoval"),
        # The log passes over this source, which an edited export could give to a member's rating.
        migrations.RunSQL(
            f"UPDATE catalog_rating SET source = {IMPORT} WHERE source = {DATASET} "
            "AND user_id IN (SELECT id FROM accounts_user WHERE dataset = '')",
            migrations.RunSQL.noop,
        ),
    ]
