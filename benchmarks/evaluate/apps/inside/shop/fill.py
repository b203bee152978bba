"""Makes the database, and fills it from the JSON on standard input."""
# pyright: reportMissingImports=false, reportAttributeAccessIssue=false

import json
import sys

import django
from django.apps import apps
from django.core.management import call_command

django.setup()
call_command("migrate", run_syncdb=True)
User, Group, Permission, Product = map(
    apps.get_model, ["auth.User", "auth.Group", "auth.Permission", "shop.Product"]
)

content = json.load(sys.stdin)
User.objects.create_superuser(content["owner"], password=content["password"])
viewer = User.objects.create_user(content["viewer"], password=content["password"], is_staff=True)
viewer.user_permissions.set(
    Permission.objects.filter(codename__in=["view_product", "view_supplier"])
)
Group.objects.bulk_create(Group(name=name) for name in content["groups"])
Product.objects.bulk_create(Product(**fields) for fields in content["products"])
